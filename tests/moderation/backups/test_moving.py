import stat
from datetime import timedelta

import pytest
from django.contrib.auth import authenticate
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from lexicon.models import Candidate, Category, Entry
from moderation.engine.text import digest
from moderation.models import Client, Decision, Message, QueueItem, Sample, Scene
from moderation.services import first_run
from moderation.services.backups import back_up, restore
from moderation.services.decisions import decide
from moderation.services.roles import role_of
from tests.conftest import Api
from tests.corpus import CLEAR_SPAM
from tests.moderation.backups.conftest import contents
from tests.moderation.console.site import PASSWORD, arrive, colleague
from tests.threads import DatabaseThreads


def write_elsewhere():
    decide(arrive(["香烟"])[0].pk, "block", reviewer=None)


def test_a_backup_during_writes_is_one_moment_and_moves_between_the_databases(site, empty_database, tmp_path, settings):
    api, _ = Api(), colleague("lexicon editor", "editor")
    answer = api.moderate(f"{CLEAR_SPAM}，香烟")
    before = contents()
    assert [label for label, rows in before.items() if not rows] == []

    with DatabaseThreads(1) as writer:
        # A write commits after each table is read, which it could not if the backup held a lock.
        back_up(tmp_path / "0.zip", advance=lambda rows: writer.submit(write_elsewhere).result(30))
    assert Decision.objects.count() >= len(before["moderation.Decision"]) + len(before)
    assert stat.S_IMODE((tmp_path / "0.zip").stat().st_mode) == 0o600

    settings.SECRET_KEY = "another installation's key"
    for step, kind in enumerate(["postgres", "sqlite"]):
        with empty_database(kind):
            assert not restore(tmp_path / f"{step}.zip").changed
            assert contents() == before
            back_up(tmp_path / f"{step + 1}.zip")

            moment = QueueItem.objects.earliest("queued_at").queued_at
            assert QueueItem.objects.filter(queued_at=moment).exists()  # SQLite compares the text
            assert role_of(authenticate(None, username="editor", password=PASSWORD)) == "lexicon editor"
            again = api.moderate(f"{CLEAR_SPAM}，香烟")
            assert again == {**answer, "id": again["id"]}
            decide(again["id"], "block", reviewer=None)
            assert Sample.objects.count() == len(before["moderation.Sample"]) + 1


def test_no_id_is_given_out_twice(empty_database, tmp_path):
    removed = Client.objects.create(name="removed").pk
    Client.objects.all().delete()
    back_up(tmp_path / "backup.zip")
    seen_by_clients = [decide(message.pk, "pass", reviewer=None).pk for message in arrive(["一", "二", "三"])]
    with empty_database():
        restore(tmp_path / "backup.zip")
        assert Client.objects.create(name="new").pk > removed
        assert decide(arrive(["四"])[0].pk, "pass", reviewer=None).pk > max(seen_by_clients)


def test_an_older_release_is_restored_and_migrated(empty_database, command, tmp_path):
    first = [("moderation", "0001_initial")]
    with empty_database():
        command("migrate", *first[0])
        old = MigrationExecutor(connection).loader.project_state(first).apps.get_model
        old("moderation", "Scene").objects.create(slug="chat", name="聊天")
        old("moderation", "Sample").objects.create(scene_id="chat", label="ham", text="你好", digest=digest("你好"))
        command("backup", tmp_path / "old.zip")
    with empty_database():
        call_command("migrate", verbosity=0, skip_checks=True)
        assert "Restored" in command("restore", tmp_path / "old.zip")
        assert Sample.objects.values_list("text", "scene__name", "scene__retention_days").get() == (
            "你好",
            "聊天",
            None,
        )
        assert Scene.objects.count() == 3
        assert role_of(colleague("reviewer")) == "reviewer"


def test_a_restored_installation_gets_no_second_example_key(db, settings, tmp_path):
    settings.HOME = tmp_path
    assert first_run.create_example_key()
    first_run.example_key_file().unlink()
    assert first_run.create_example_key() is None


@pytest.mark.only_on("sqlite")
def test_what_only_sqlite_can_hold_is_made_to_fit(empty_database, command, tmp_path):
    noise = "".join(digest(str(number)) for number in range(300))  # it does not compress into an index row
    [message] = arrive(["你好"], timedelta(hours=1))
    Message.objects.update(text="你\0好", author=noise)
    for ending in "ab":
        category = Category.objects.create(code="类" * 60 + ending)
        Entry.objects.create(word=ending, folded=noise + ending, category=category)
    reasons = ["a\0b", "\ud800", "\\u0000", "😀"]
    Candidate.objects.create(key="key", probability=1, reasons=reasons, backtest={"😀": 1}, decided_at=timezone.now())
    Scene.objects.filter(slug="mail").update(overdue_hours=10**12)
    command("backup", tmp_path / "backup.zip")

    with empty_database("postgres"):
        said = command("restore", tmp_path / "backup.zip")
        assert said.count("had to be changed") == 7
        assert "lexicon_entry.folded that had to be changed to fit PostgreSQL: 2." in said
        moved = Message.objects.get(pk=message.pk)
        assert (moved.text, moved.author[:2000]) == ("你\ufffd好", noise[:2000])
        assert len({entry.category.pk for entry in Entry.objects.all()}) == 2
        assert Candidate.objects.get().reasons == ["a\ufffdb", "\ufffd", "\\u0000", "😀"]
        assert Scene.objects.get(slug="mail").overdue_hours == 2**31 - 1

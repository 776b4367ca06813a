import json
import resource
import signal
from contextlib import suppress
from random import Random
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.db import connection

from menshen.support.errors import Refusal
from moderation.models import Client
from moderation.services.backups import back_up, backing_up, restore
from moderation.services.backups.archive import MANIFEST, verify
from moderation.services.decisions import decide
from tests.moderation.backups.conftest import contents
from tests.moderation.console.site import arrive


@pytest.fixture
def backup(transactional_db, tmp_path):
    decide(arrive([f"你好{number}" * 200 for number in range(500)])[0].pk, "pass", reviewer=None)
    path = tmp_path / "backups" / "backup.zip"
    path.parent.mkdir()
    back_up(path)
    return path


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, edit):
    """`edit` changes the manifest and the members. The result has good checksums."""
    files = members(path)
    manifest = json.loads(files[MANIFEST])
    edit(manifest, files)
    with ZipFile(path, "w") as archive:
        for name, data in (files | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, data)


def test_a_file_is_replaced_only_on_request_and_only_if_it_is_a_backup(backup, command):
    first, other = backup.read_bytes(), backup.with_name("notes.txt")
    other.write_text("mine")
    Client.objects.create(name="later")
    with pytest.raises(CommandError, match="--overwrite"):
        command("backup", backup)
    with pytest.raises(CommandError, match="not a backup"):
        command("backup", other, "--overwrite")
    with pytest.raises(CommandError, match="No such file or directory"):
        command("backup", backup.parent / "nowhere" / "backup.zip")
    assert (backup.read_bytes(), other.read_text()) == (first, "mine")
    command("backup", backup, "--overwrite")
    assert verify(backup).tables["moderation_client"].rows == 2


def test_another_kind_of_zip_is_never_overwritten(transactional_db, tmp_path):
    with ZipFile(sheet := tmp_path / "words.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "mine")
    with pytest.raises(Refusal, match="not a backup"):
        back_up(sheet, overwrite=True)
    assert members(sheet) == {"xl/workbook.xml": b"mine"}


def test_a_backup_that_is_told_to_stop_leaves_no_part_of_itself(backup, command, monkeypatch):
    monkeypatch.setattr(backing_up, "write_manifest", lambda *_: signal.raise_signal(signal.SIGTERM))
    usual = signal.signal(signal.SIGTERM, signal.SIG_IGN)  # or a failure would end the tests
    try:
        with pytest.raises(CommandError, match="Interrupted"):
            command("backup", backup.with_name("second.zip"))
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert list(backup.parent.iterdir()) == [backup]


def test_a_backup_that_cannot_be_written_leaves_the_earlier_one_and_nothing_else(backup):
    first, limits = backup.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(first) // 2, limits[1]))
    try:
        with pytest.raises(Refusal, match="File too large"):
            back_up(backup, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in backup.parent.iterdir()] == [first]
    assert Client.objects.create(name="the connection still writes")


def test_an_empty_database_is_not_backed_up(empty_database, tmp_path):
    with empty_database(), pytest.raises(Refusal, match="is empty"):
        back_up(tmp_path / "backup.zip")


def test_a_used_installation_is_left_alone(backup):
    before = contents()
    with pytest.raises(Refusal, match="in use"):
        restore(backup)
    assert contents() == before


@pytest.mark.only_on("sqlite")
def test_a_damaged_or_truncated_file_is_refused(backup):
    whole, intact, chance = backup.read_bytes(), members(backup), Random(0)
    for length in (0, 10, len(whole) // 2, len(whole) - 1):
        backup.write_bytes(whole[:length])
        with pytest.raises(Refusal, match="damaged, cut short"):
            restore(backup)
    for position in chance.sample(range(len(whole)), 200):
        backup.write_bytes(
            whole[:position] + bytes([whole[position] ^ 1 << chance.randrange(8)]) + whole[position + 1 :]
        )
        with suppress(Refusal):
            verify(backup)
            assert members(backup) == intact  # the bit was in a time stamp or the like
    with pytest.raises(Refusal, match="No such file"):
        restore(backup.with_name("missing.zip"))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda manifest, _: manifest.update(format=2, tables=None), "newer release"),
        (lambda manifest, _: manifest["migrations"].append(["moderation", "9999_later"]), "moderation.9999_later"),
        (lambda manifest, _: manifest.update(made_at="2027-01-02T00:00:00"), "made_at"),
        (lambda manifest, _: manifest.update(migrations=[], tables={}), "not a backup"),
        (lambda manifest, _: manifest["tables"].pop("moderation_sample"), "does not hold the tables"),
        (lambda _, files: files.update({"moderation_sample.jsonl": b""}), "should have 1 rows"),
    ],
)
def test_a_newer_or_incomplete_backup_is_refused(backup, edit, cause):
    rewrite(backup, edit)
    with pytest.raises(Refusal, match=cause):
        restore(backup)


def test_a_restore_that_fails_at_its_end_changes_nothing(backup, empty_database, command):
    def lose_the_client(manifest, files):
        manifest["tables"]["moderation_client"]["rows"], files["moderation_client.jsonl"] = 0, b""

    rewrite(backup, lose_the_client)
    with empty_database():
        command("migrate")
        before = contents()
        with pytest.raises(Refusal, match=r"Nothing was restored.*foreign key"):
            restore(backup)
        assert contents() == before


@pytest.mark.only_on("sqlite")
def test_a_restore_onto_a_full_disk_changes_nothing_and_can_be_repeated(backup, empty_database):
    before = contents()
    with empty_database():
        for pages in (50, 300):  # full while the tables are made, and while they are filled
            connection.cursor().execute(f"PRAGMA max_page_count = {pages}")
            with pytest.raises(Refusal, match="disk is full"):
                restore(backup)
            assert connection.introspection.table_names() == []
        connection.close()
        restore(backup)
        assert contents() == before
        assert "message_reference" in connection.introspection.get_constraints(
            connection.cursor(), "moderation_message"
        )

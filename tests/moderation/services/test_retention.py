from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from benchmarks.servers import wait_for
from lexicon.services.candidates import propose
from menshen.support.errors import Refusal
from moderation.models import (
    Decision,
    Delivery,
    EntryHit,
    HeldMail,
    MailRecord,
    MailSource,
    Message,
    QueueItem,
    Sample,
    Scene,
    Spared,
    Webhook,
)
from moderation.services import housekeeping, queue, retention, steps, tallies
from moderation.services.dashboard import overview
from moderation.services.decisions import decide
from moderation.services.feedback import report_message
from moderation.services.samples import delete_samples
from tests.moderation.console.site import arrive, colleague
from tests.threads import DatabaseThreads, someone_waits_for_a_lock

OLD = timedelta(days=20)


@pytest.fixture(autouse=True)
def week(db, list_word, monkeypatch):
    monkeypatch.setattr(tallies, "SETTLES_IN", timedelta(seconds=-1))
    list_word("香烟"), list_word("赌博", "block")
    Scene.objects.update(audit_percent=0)
    Scene.objects.filter(slug="default").update(retention_days=7)


def clean_up():
    """The texts that are left."""
    tallies.update_tallies()
    housekeeping.clean_up()
    return sorted(Message.objects.values_list("text", flat=True))


def date_decisions_back(by=timedelta(days=10)):
    Decision.objects.update(created_at=F("created_at") - by)
    Message.objects.update(decided_at=F("decided_at") - by)


def looked_at_again():
    Spared.objects.update(due_at=timezone.now())
    return clean_up()


def test_only_old_messages_of_a_scene_that_asks_for_it_go(monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retention, "READ_IN_A_STEP", 3)
    for days in (30, 20, 7.01):
        arrive(["mail"] * 4, timedelta(days=days), scene="mail")
        arrive(["赌博"] * 5, timedelta(days=days + 0.001))
    arrive(["young"], timedelta(days=6.99))
    assert clean_up() == ["mail"] * 12 + ["young"]
    assert not EntryHit.objects.exists()


@pytest.mark.parametrize("days", [0, -1, 36501])
def test_the_period_is_validated(days):
    with pytest.raises(ValidationError, match="retention_days"):
        Scene(slug="chat", retention_days=days).full_clean()


def test_what_is_still_needed_stays_until_it_no_longer_is():
    names = ["sample", "reported", "held", "webhook", "failed webhook", "example", "lately decided", "plain", "香烟"]
    sample, reported, held, hooked, failed, example, lately, plain, _ = arrive(names, OLD)
    decide(sample.pk, "pass", reviewer=None)
    date_decisions_back()
    decide(lately.pk, "pass", reviewer=colleague("reviewer"))
    Sample.objects.filter(message=lately).delete()
    report_message(reported, "rude")
    HeldMail.objects.create(record=MailRecord.objects.create(message=held), envelope={})
    MailSource.objects.create(record_id=held.pk, raw=b"the only copy")
    webhook = Webhook.objects.create(client=plain.client, url="https://example.com/")
    for message, state in ((hooked, "pending"), (failed, "failed"), (plain, "delivered")):
        Delivery.objects.create(webhook=webhook, message=message, state=state)
    candidate = propose("word", "example", category="advert", message_id=example.pk.hex, author=colleague("admin"))
    assert clean_up() == looked_at_again() == sorted(set(names) - {"plain"})

    delete_samples(Sample.objects.all())
    QueueItem.objects.all().delete()
    HeldMail.objects.update(released_at=timezone.now())
    Delivery.objects.update(state="delivered")
    candidate.delete()
    date_decisions_back()
    assert len(clean_up()) == 8  # a round does not look at them all again
    assert looked_at_again() == []
    assert not any(model.objects.exists() for model in (MailSource, Decision, Delivery, Spared))


def test_a_failed_webhook_event_holds_its_message_for_a_month_and_a_pending_one_for_ever():
    messages = arrive(["pending", "failed lately", "failed long ago"], timedelta(days=50))
    webhook = Webhook.objects.create(client=messages[0].client, url="https://example.com/")
    for message, state, days in zip(messages, ("pending", "failed", "failed"), (40, 29, 31), strict=True):
        tried = timezone.now() - timedelta(days=days)
        Delivery.objects.create(webhook=webhook, message=message, state=state, due_at=tried)
    assert clean_up() == ["failed lately", "pending"]


def test_a_pending_message_stays():
    [message] = arrive(["早"], OLD)
    arrive(["晚"])
    tallies.update_tallies()
    Message.objects.filter(pk=message.pk).update(status="pending")
    assert clean_up() == ["早", "晚"]


def test_a_longer_period_also_holds_for_what_was_spared():
    arrive(["香烟"], OLD)
    clean_up()
    QueueItem.objects.all().delete()
    Scene.objects.update(retention_days=30)
    assert looked_at_again() == ["香烟"]


def test_the_dashboard_outlives_the_messages():
    reviewer = colleague("reviewer")
    first, *others = arrive([f"低价香烟批发，欢迎来电咨询{number}" for number in range(4)], OLD)
    arrive(["你好", "赌博"], OLD)
    queue.tend()
    assert steps.decide_step(uuid4(), first.pk, [other.pk for other in others], "block", reviewer=reviewer) == 4
    Scene.objects.update(audit_percent=100)
    [audited] = arrive(["抽查"], OLD)
    decide(audited.pk, "block", reviewer=reviewer)
    delete_samples(Sample.objects.filter(message=audited))
    date_decisions_back()
    before = overview(30, None)

    housekeeping.clean_up()
    assert Message.objects.count() == 7  # nothing goes before it is counted
    assert clean_up() == [first.text, "抽查"]
    assert overview(30, None) == before


def test_an_overruled_decision_does_not_come_back():
    blocked, passed = arrive(["你好", "你好"], OLD)
    decide(blocked.pk, "block", reviewer=None)
    decide(passed.pk, "pass", reviewer=None)
    Sample.objects.filter(message=passed).delete()  # as for a member of a wave
    date_decisions_back()
    assert clean_up() == ["你好", "你好"]
    assert arrive(["你好"])[0].action == "pass"


def test_large_messages_go_in_small_steps(monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SIZE", 1000)
    [mail, *_] = arrive(["短", "长" * 600, "长" * 600, "短"], OLD)
    MailSource.objects.create(record=MailRecord.objects.create(message=mail), raw=bytes(5000))
    tallies.update_tallies()
    assert [Message.objects.count() for _ in retention.remove_old_messages("default")] == [3, 1, 0]


def test_a_decision_on_a_message_that_has_just_gone_is_refused():
    [message] = arrive(["你好"], OLD)
    clean_up()
    with pytest.raises(Refusal, match="removed"):
        decide(message.pk, "block", reviewer=None)
    with pytest.raises(Refusal, match="removed"):
        report_message(message, "rude")


@pytest.mark.only_on("postgres")
def test_a_decision_that_lands_during_a_step_keeps_its_message(transactional_db):
    message, _ = arrive(["decided", "plain"], OLD)
    with DatabaseThreads(1) as pool, transaction.atomic():
        decide(message.pk, "block", reviewer=None)
        left = pool.submit(clean_up)
        wait_for(someone_waits_for_a_lock)
    assert left.result() == ["decided"]


def test_rounds_may_overlap(transactional_db, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 5)
    arrive(["你好", "赌博", "香烟"] * 20, OLD)
    with DatabaseThreads(3) as pool:
        list(pool.map(lambda _: clean_up(), range(3)))
    assert list(Message.objects.values_list("text", flat=True)) == ["香烟"] * 20

"""What enters and leaves the queue by itself."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from moderation.models import Decision, Delivery, EntryHit, Message, QueueItem, Reason, Sample, Scene, Webhook
from moderation.services import queue
from moderation.services.decisions import decide
from tests.moderation.queue.conftest import ADVERT

HARMLESS = "明天上午一起去图书馆，我在门口等你"


def wait_too_long(action):
    Scene.objects.update(overdue_action=action, overdue_hours=2)
    QueueItem.objects.update(queued_at=timezone.now() - timedelta(hours=3))
    queue.tend()


def test_the_audit_takes_its_share_of_passed_and_blocked_alike(send, list_word, monkeypatch):
    monkeypatch.setattr(queue, "random", random.Random(0).random)
    list_word("彩票", "block")
    Scene.objects.update(audit_percent=10)
    send(*[HARMLESS, "彩票"] * 500)
    for action in ("pass", "block"):
        assert 30 < QueueItem.objects.filter(reason=Reason.AUDIT, message__action=action).count() < 70
    assert len(set(QueueItem.objects.values_list("category", "risk", "turn"))) == 1
    assert set(Message.objects.values_list("status", "decided_action")) == {("done", "")}


def test_an_audit_is_decided_alone_and_stays_one(api, send, desk):
    Scene.objects.update(audit_percent=100)
    audited = send(*[ADVERT.replace("香烟", "茶叶")] * 2)
    held = send(ADVERT, ADVERT)
    assert len(set(QueueItem.objects.values_list("wave"))) == 1
    assert desk.decide("block", held + audited) == 2
    assert len(desk.take()) == desk.decide("block", audited) == 1
    desk.undo()
    assert api.get(f"/api/v1/messages/{audited[0].hex}").json()["status"] == "done"
    desk.decide("pass", audited)
    decide(audited[0], "block", reviewer=None)
    assert set(Decision.objects.values_list("message", "audit")) == {(audited[0], True), *((pk, False) for pk in held)}


@pytest.mark.parametrize("action", ["pass", "block"])
def test_an_expiry_reaches_the_client_but_is_nobodys_word(api, send, action):
    Webhook.objects.create(client=api.key.client, url="https://app.example/hook")
    [pk] = send(ADVERT)
    wait_too_long(action)
    message = api.get(f"/api/v1/messages/{pk.hex}").json()
    assert (message["status"], message["decision"]["action"]) == ("done", action)
    assert [event["action"] for event in api.get("/api/v1/decisions").json()["results"]] == [action]
    assert Delivery.objects.get().decision.expired
    assert (Sample.objects.count(), QueueItem.objects.count(), EntryHit.objects.get().upheld) == (0, 0, None)
    assert api.moderate(ADVERT)["action"] == "review"

    decide(pk, action, reviewer=None)
    assert api.moderate(ADVERT)["decided_by"] == "reviewer"


def test_by_default_and_before_their_time_items_wait(send):
    send(ADVERT)
    wait_too_long("wait")
    Scene.objects.update(overdue_action="pass", overdue_hours=4)
    queue.tend()
    assert not Decision.objects.exists()


def test_audits_reports_shadows_and_what_is_being_read_do_not_expire(api, send, desk):
    send(ADVERT)
    desk.take()
    [reported] = send(HARMLESS)
    api.send(f"/api/v1/messages/{reported.hex}/reports", {})
    Scene.objects.update(audit_percent=100, shadow=True)
    send(HARMLESS, "香烟")
    wait_too_long("block")
    assert (QueueItem.objects.count(), Decision.objects.count()) == (4, 0)


def test_an_undo_back_to_an_expiry_is_nobodys_word_again(api, send, desk):
    [pk] = send(ADVERT)
    wait_too_long("pass")
    api.send(f"/api/v1/messages/{pk.hex}/feedback", {"label": "spam"})
    desk.decide("block")
    desk.undo()
    assert (Message.objects.get().decided_action, Sample.objects.count()) == ("pass", 0)
    assert (EntryHit.objects.get().upheld, api.moderate(ADVERT)["action"]) == (None, "review")

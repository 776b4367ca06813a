"""Deciding a wave, and taking it back."""

from datetime import timedelta

import pytest
from django.utils import timezone

from menshen.support.errors import Refusal
from moderation.engine.waves.screens import MAX_ROWS
from moderation.models import Decision, Delivery, EntryHit, Message, QueueItem, Sample, Webhook
from moderation.models.decisions import Receipt
from moderation.models.mail import MailRecord
from moderation.models.queue import WaveKey
from moderation.services import queue, steps
from moderation.services.decisions import decide
from moderation.services.erasure import erase_messages
from tests.moderation.queue.conftest import ADVERT, UNLIKE

WAVE = [f"{ADVERT}，每条{price}元" for price in (80, 90, 95)]


def everything():
    items = QueueItem.objects.values("pk", "scene", "category", "reason", "note", "risk", "queued_at", "wave", "turn")
    samples = Sample.objects.values("message", "label", "category", "created_at")
    return [list(rows.order_by("pk")) for rows in (items, samples, Message.objects.values(), EntryHit.objects.values())]


def test_one_decision_clears_the_wave_and_makes_one_sample(api, send, desk):
    Webhook.objects.create(client=api.key.client, url="https://app.example/hook")
    *wave, other = send(*WAVE, UNLIKE[0])
    assert desk.decide("block", category="tobacco") == 3
    assert [item.pk for item in QueueItem.objects.all()] == [other]
    assert {api.get(f"/api/v1/messages/{pk.hex}").json()["decision"]["category"] for pk in wave} == {"tobacco"}
    assert (Sample.objects.get().label, Delivery.objects.count()) == ("spam", 3)


def test_a_wave_of_several_screens_is_still_one_sample(send, desk):
    send(*(f"{ADVERT}{number}" for number in range(MAX_ROWS + 5)))
    assert [desk.decide("block"), desk.decide("block")] == [MAX_ROWS + 1, 4]
    assert Sample.objects.count() == 1


def test_a_member_that_came_after_the_screen_was_drawn_is_not_decided(send, desk):
    send(*WAVE[:2])
    shown = desk.take()
    late = send(WAVE[2])
    desk.decide("block", shown)
    assert desk.take() == late


def test_a_pass_never_spreads_to_another_link_handle_or_word_or_to_mail(send, desk, list_word):
    list_word("彩票")
    first, same, none, *others = send(
        *(f"{ADVERT} {end}" for end in ("shop.com", "见 shop.com！", "", "shöp.com", "微信abc123", "彩票", "shop.com"))
    )
    MailRecord.objects.create(message_id=others[-1])
    assert set(desk.take()) == {first, same, none, *others}
    assert desk.decide("pass", [first, same, none, *others]) == 3
    assert set(QueueItem.objects.values_list("pk", flat=True)) == set(others)


def test_mail_that_was_read_in_part_stands_alone_and_is_no_sample(api, list_word, desk):
    list_word("香烟")
    for _ in range(2):
        MailRecord.objects.create(message_id=api.moderate(ADVERT)["id"], problem="too many parts")
    Message.objects.update(digest="of the whole")
    assert (desk.decide("block"), Sample.objects.count()) == (1, 0)


def test_a_message_of_another_wave_cannot_be_slipped_in(send, desk):
    assert desk.decide("block", send(ADVERT, UNLIKE[0])) == 1


@pytest.mark.parametrize("action", ["pass", "block"])
def test_one_undo_restores_the_wave(api, send, desk, action):
    ids = send(*WAVE)
    before = everything()
    desk.decide(action, category="tobacco")
    assert set(desk.undo()) == set(ids)
    assert everything() == before
    feed = api.get("/api/v1/decisions").json()["results"]
    assert [event["action"] for event in feed] == [action] * 3 + ["review"] * 3
    assert api.moderate(WAVE[1])["decided_by"] == "lexicon"


def test_undo_brings_back_the_earlier_decision_and_the_report(api, send, desk):
    [pk] = send(ADVERT)
    decide(pk, "pass", reviewer=None)
    api.send(f"/api/v1/messages/{pk.hex}/reports", {"reason": "卖烟的"})
    queue.tend()
    before = everything()
    desk.decide("block", category="tobacco")
    desk.undo()
    assert everything() == before
    assert list(Decision.objects.order_by("pk").values_list("action", flat=True)) == ["pass", "block", "pass"]
    assert api.moderate(ADVERT)["action"] == "pass"


def test_undo_goes_back_step_by_step_and_only_through_ones_own(send, desk, other_desk):
    first, second, third = send(*UNLIKE)
    desk.decide("pass", [first])
    desk.decide("block", [second])
    other_desk.decide("block", [third])
    assert steps.undo_step(steps.last_step(desk.reviewer), reviewer=other_desk.reviewer) == []
    assert (desk.undo(), desk.undo(), steps.last_step(desk.reviewer)) == ([second], [first], None)


def test_undo_leaves_what_was_changed_or_erased_since(send, desk):
    first, changed, erased = send(*WAVE)
    desk.decide("block", [first, changed, erased])
    decide(changed, "pass", reviewer=None)
    erase_messages(Message.objects.filter(pk=erased))
    assert desk.undo() == [first]
    assert (QueueItem.objects.get().pk, Sample.objects.get().message_id) == (first, changed)


def test_old_steps_cannot_be_undone(send, desk):
    send(ADVERT)
    desk.decide("block")
    queue.tend()
    assert Receipt.objects.exists()
    Decision.objects.update(created_at=timezone.now() - steps.UNDO_WINDOW - timedelta(seconds=1))
    assert steps.last_step(desk.reviewer) is None
    queue.tend()
    assert not Receipt.objects.exists()


def test_a_wave_outlives_its_erased_members(send, desk):
    first, second, third = send(*WAVE)
    erase_messages(Message.objects.filter(pk=first))
    shown = desk.take()
    assert set(shown) == {second, third}
    erase_messages(Message.objects.filter(pk=shown[1]))
    assert desk.decide("pass", shown) == 1


def test_erasure_leaves_no_trace_in_the_queue(send, desk):
    send(ADVERT)
    desk.decide("block")
    assert WaveKey.objects.exists()
    erase_messages(Message.objects.all())
    assert (WaveKey.objects.count(), Receipt.objects.count()) == (0, 0)


def test_a_step_sent_twice_is_stored_once(send, desk):
    ids = send(*WAVE)
    assert desk.decide("block", ids) == desk.decide("block", ids) == Decision.objects.count() == 3
    with pytest.raises(Refusal):
        desk.decide("pass", ids)

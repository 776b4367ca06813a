"""Who gets what, and in which order."""

from datetime import timedelta

import pytest
from django.utils import timezone

from menshen.support.errors import Refusal
from moderation.models import Decision, QueueItem
from moderation.services import claims, queue
from tests.moderation.queue.conftest import ADVERT, UNLIKE, Desk
from tests.threads import DatabaseThreads


def lapse():
    QueueItem.objects.exclude(claimed_by=None).update(claimed_until=timezone.now() - timedelta(seconds=1))


def change(pk, **fields):
    QueueItem.objects.filter(pk=pk).update(wave=None, **fields)
    queue.tend()


def test_two_reviewers_never_hold_the_same_item(send, desk, other_desk):
    *wave, alone = send(ADVERT, ADVERT, UNLIKE[0])
    assert (set(desk.take()), other_desk.take()) == (set(wave), [alone])
    with pytest.raises(Refusal):
        other_desk.decide("pass", wave)


@pytest.mark.django_db(transaction=True)
def test_reviewers_and_background_rounds_at_once_decide_each_message_once(send):
    ids = send(*(f"香烟{number % 20}" for number in range(60)))
    QueueItem.objects.update(wave=None)

    def work(desk):
        queue.tend()
        while shown := desk.take():
            assert desk.decide("block", shown) == len(shown)

    with DatabaseThreads(4) as pool:
        list(pool.map(work, [Desk(f"reviewer{number}") for number in range(4)]))
    assert sorted(Decision.objects.values_list("message", flat=True)) == ids


def test_an_abandoned_item_returns_and_its_first_holder_is_told(send, desk, other_desk):
    ids = send(ADVERT)
    assert (desk.take(), other_desk.take()) == (ids, [])
    lapse()
    assert other_desk.take() == ids
    assert not claims.renew(desk.seat, ids[0])
    with pytest.raises(Refusal):
        desk.decide("pass", ids)


def test_a_claim_can_be_renewed_and_given_up(send, desk, other_desk):
    ids = send(ADVERT)
    desk.take()
    lapse()
    assert claims.renew(desk.seat, ids[0])
    assert other_desk.take() == []
    claims.release(desk.seat)
    assert other_desk.take() == ids


def test_risk_then_wave_size_then_age(send, desk):
    old, risky, ancient = send(*UNLIKE)
    wave = send(*[ADVERT] * 4)
    change(old, queued_at=timezone.now() - timedelta(hours=1))
    change(risky, risk=0.9)
    change(ancient, risk=0, queued_at=timezone.now() - timedelta(days=1))
    for expected in ([ancient], [risky], wave, [old]):
        assert set(desk.take()) == set(expected)
        desk.decide("block")


def test_filters(send, desk, list_word):
    list_word("彩票", category="gambling")
    tobacco, gambling = send(ADVERT, "彩票")
    mail = send(ADVERT, scene="mail")
    assert (desk.take(category="gambling"), desk.take(scene="mail")) == ([gambling], mail)
    assert desk.take(scene="default", category="tobacco") == [tobacco]
    assert desk.take(scene="mail", category="gambling") == []


def test_skipping_passes_over_the_whole_wave_and_frees_it(send, desk, other_desk):
    *wave, alone = send(ADVERT, ADVERT, UNLIKE[0])
    assert desk.take(skipped=desk.take()[:1]) == [alone]
    assert set(other_desk.take()) == set(wave)


def test_a_wave_forms_before_the_background_round(api, list_word, desk):
    list_word("香烟")
    api.moderate(ADVERT)
    api.moderate(f"{ADVERT}！")
    assert len(desk.take()) == 2

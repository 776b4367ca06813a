from collections import Counter
from datetime import timedelta
from random import Random
from uuid import uuid4

import numpy as np
import pytest
from django.utils import timezone

from moderation.engine.audits import Audited, error_rates
from moderation.models import Message, Scene
from moderation.models.messages import Tally
from moderation.services import steps, tallies
from moderation.services.dashboard import overview
from moderation.services.decisions import decide
from moderation.services.scoring import drain_pending
from tests.moderation.console.site import arrive, colleague


def test_figures_are_the_same_before_during_and_after_tallying(no_audits, list_word, monkeypatch):
    list_word("香烟"), list_word("赌博", "block")
    chance, reviewer = Random(0), colleague("reviewer")
    for _ in range(25):
        texts = chance.choices(["你好", "香烟", "赌博香烟"], k=3)
        ago = timedelta(hours=chance.uniform(0, 9 * 24))
        [message, *_] = arrive(texts, ago, scene=chance.choice(["default", "mail"]))
    decide(message.pk, "block", reviewer=reviewer)
    recent = [m for m in Message.objects.all() if (timezone.localdate() - timezone.localdate(m.created_at)).days < 7]

    for settles_in in (timedelta(days=99), timedelta(days=3, hours=1), timedelta(days=3), timedelta(), timedelta()):
        monkeypatch.setattr(tallies, "SETTLES_IN", settles_in)
        tallies.update_tallies()
        figures = overview(7, None)
        by_day = {(day, action): n for day, counts in figures.days.items() for action, n in counts.items()}
        assert by_day == Counter((timezone.localdate(m.created_at), m.action) for m in recent)
        assert dict(figures.words) == {word: sum(word in m.text for m in recent) for word in ("香烟", "赌博")}
        assert figures.reviewers == [(reviewer, {"block": 1})]
        in_mail = overview(7, Scene.objects.get(slug="mail")).days.values()
        assert sum(counts.total() for counts in in_mail) == sum(m.scene_id == "mail" for m in recent)
    assert sum(Tally.objects.filter(kind="verdict").values_list("count", flat=True)) == 75


def test_a_message_that_is_scored_late_is_still_counted(api, monkeypatch):
    monkeypatch.setattr(tallies, "SETTLES_IN", timedelta(seconds=-1))
    api.send("/api/v1/messages", {"text": "早"})
    api.moderate("晚")
    tallies.update_tallies()
    drain_pending()
    tallies.update_tallies()
    assert overview(2, None).days[timezone.localdate()] == {"pass": 2}


def test_backlog_and_audited_rates(no_audits, list_word, admin_client):
    list_word("香烟"), list_word("赌博", "block")
    arrive(["香烟"], timedelta(days=2)), arrive(["香烟"], timedelta(hours=2)), arrive(["香烟"])
    [unaudited] = arrive(["赌博"])
    Scene.objects.update(audit_percent=100)
    blocked, passed = arrive([f"赌博{n}" for n in range(4)]), arrive([f"你好{n}" for n in range(10)])
    decide(passed[0].pk, "pass", reviewer=None)  # and corrected below
    for message in (unaudited, blocked[0], *passed[2:]):
        decide(message.pk, "pass", reviewer=None)
    for message in (*blocked[1:], *passed[:2]):
        decide(message.pk, "block", reviewer=None)

    page = admin_client.get("/dashboard/")
    [backlog], [audit] = page.context["figures"].backlog, page.context["figures"].audits
    assert (backlog.waiting, backlog.over_an_hour, backlog.over_a_day) == (3, 2, 1)
    assert (audit.blocks, audit.passes) == ((4, 1), (10, 2))
    # Of 5 blocked a quarter are good, of 10 passed a fifth are spam, and the 3 that wait count half each way.
    assert audit.ham_blocked.value == pytest.approx(1.25 / (1.25 + 8 + 1.5))
    assert audit.spam_passed.value == pytest.approx(2 / (2 + 3.75 + 1.5))
    assert "exceeded" in page.text


def test_a_decision_that_was_undone_or_changed_counts_in_no_rate(no_audits, list_word):
    list_word("香烟")
    undone, changed = arrive(["香烟", "卖香烟"])
    reviewer = colleague("reviewer")
    steps.decide_step(uuid4(), undone.pk, [], "block", reviewer=reviewer)
    steps.undo_step(steps.last_step(reviewer), reviewer=reviewer)
    for action in ("block", "pass"):
        decide(changed.pk, action, reviewer=reviewer)
    counts = tallies.read_tallies(timezone.localdate() - timedelta(days=1))
    outcomes = {key.action: count for key, count in counts.items() if key.kind == "outcome"}
    assert (outcomes["block"], outcomes["pass"]) == (0, 1)


@pytest.mark.parametrize("audit_share", [0.0002, 0.002, 0.02])
@pytest.mark.parametrize("outcomes", [{"block": 17_000, "pass": 19_000}, {"block": 3000, "pass": 10}])
def test_intervals_hold_the_true_rates_95_times_in_100_even_with_a_backlog(audit_share, outcomes):
    ham, spam = {"pass": 880_000, "review": 19_000, "block": 1000}, {"pass": 3000, "review": 17_000, "block": 80_000}
    verdicts = {action: ham[action] + spam[action] for action in ham}
    chance, held = np.random.default_rng(0), []

    def audit(right, wrong):
        overturned = int(chance.binomial(wrong, audit_share))
        return Audited(int(chance.binomial(right, audit_share)) + overturned, overturned)

    for _ in range(1000):
        rates = error_rates(verdicts, audit(spam["block"], ham["block"]), audit(ham["pass"], spam["pass"]), outcomes)
        held.append([rate.low <= true <= rate.high for rate, true in zip(rates, (1 / 900, 0.03), strict=True)])
    assert np.mean(held, axis=0).min() >= 0.95
    assert rates[1].high - rates[1].low < 0.006 / audit_share**0.5


def test_there_is_no_rate_without_an_audit():
    assert error_rates({"pass": 10, "block": 10}, Audited(), Audited(), {}) == (None, None)

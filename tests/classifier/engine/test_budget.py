import math

import numpy as np
import pytest
from scipy.stats import binom

from classifier.engine import ACTIONS, ZONES, Budget
from classifier.engine.budget import choose_thresholds, safe_rank
from classifier.engine.layers import decide
from classifier.engine.lgdnbf import rfs_for_cost, signed_distance
from classifier.engine.parameters import Unseen
from tests.classifier.engine.samples import samples

PASS, REVIEW, BLOCK = map(ACTIONS.index, ("pass", "review", "block"))


def unseen(spam, ham, seed=0):
    """Two layers that see the same overlapping labels through their own noise."""
    random = np.random.default_rng(seed)
    is_spam = np.arange(spam + ham) < spam
    truth = np.where(is_spam, 2.0, -2.0) + random.normal(size=spam + ham)
    x, log_odds = truth + random.normal(size=(2, spam + ham))
    return Unseen(is_spam, x, np.zeros(spam + ham), log_odds, np.ones(spam + ham, bool))


@pytest.mark.parametrize(("size", "share"), [(0, 0.1), (2994, 0.001), (2995, 0.001), (500, 0.5), (1_300_000, 0.03)])
def test_the_safe_rank_is_the_binomial_one(size, share):
    assert safe_rank(size, share) == (binom.cdf(np.arange(size), size, share) <= 0.05).sum()


def test_both_layers_together_keep_the_budgets_nineteen_times_in_twenty():
    budget, fresh = Budget(ham_blocked=0.02, spam_passed=0.03), unseen(30_000, 30_000, seed=999)
    margins = signed_distance(fresh.x, fresh.y, 0), fresh.log_odds
    rates = []
    for seed in range(200):
        cuts = choose_thresholds(unseen(1000, 1000, seed), 0, budget).cuts
        action, layer = decide(cuts, margins, fresh.is_familiar)
        rates.append([(action[~fresh.is_spam] == BLOCK).mean(), (action[fresh.is_spam] == PASS).mean()])
        assert set(layer) == {0, 1}
    assert ((np.array(rates) > [0.02, 0.03]).mean(axis=0) <= 0.08).all()
    assert (np.mean(rates, axis=0) > [0.01, 0.015]).all()


def test_it_says_how_much_ham_it_needs_and_what_it_could_keep():
    few = choose_thresholds(unseen(500, 1000), 0, Budget())
    assert not few.can_block
    assert choose_thresholds(unseen(500, 1000), 0, Budget(few.keepable_ham_budget)).can_block
    assert not choose_thresholds(unseen(500, 999 + few.ham_needed), 0, Budget()).can_block
    enough = choose_thresholds(unseen(500, 1000 + few.ham_needed), 0, Budget())
    assert (enough.can_block, enough.ham_needed) == (True, 0)


def test_one_mislabelled_sample_does_not_make_a_young_model_flood_the_queue():
    young = unseen(120, 2000)
    young.log_odds[0] = -30
    thresholds = choose_thresholds(young, 0, Budget())
    assert thresholds.expected_review_share < 0.15
    assert not thresholds.keeps_spam_budget


def test_a_generous_budget_never_decides_against_the_odds():
    last = choose_thresholds(unseen(1000, 1000), 0, Budget(0.5, 0.5)).cuts[-1]
    assert last.pass_below == last.block_above == 0


def test_a_budget_of_nothing_never_blocks():
    assert not choose_thresholds(unseen(500, 5000), 0, Budget(ham_blocked=0)).can_block


def test_factors_set_by_hand_draw_the_zones_and_decide_outside_the_risk_zone(model):
    scores = model.score(samples(300, 300, seed=1, stray=0.3)[0], model.thresholds(Budget(rfs=6, rfh=3)))
    side = scores.x + scores.z - scores.y
    assert scores.distance == pytest.approx(abs(side) / math.sqrt(2))
    for zone, action, inside in (("spam", BLOCK, side > 6 * math.sqrt(2)), ("ham", PASS, side < -3 * math.sqrt(2))):
        assert inside.any()
        assert ((scores.zone == ZONES.index(zone)) == inside).all()
        assert set(scores.action[inside]) == {action}
    assert ((scores.layer == 1) == (scores.zone == ZONES.index("risk"))).all()


def test_minimum_risk_mode_is_naive_bayes_with_a_cost(model):
    thresholds = model.thresholds(Budget(rfs=rfs_for_cost(999), minimum_risk=True))
    scores = model.score(samples(300, 300, seed=1, stray=0.3)[0], thresholds)
    assert (scores.action == np.where(scores.x + scores.z - scores.y > math.log(999), BLOCK, PASS)).all()


def test_minimum_risk_mode_reviews_what_it_may_not_yet_block():
    thresholds = choose_thresholds(unseen(100, 100), 0, Budget(minimum_risk=True))
    assert not thresholds.can_block
    assert thresholds.expected_review_share == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("bad", [{"ham_blocked": -1}, {"spam_passed": math.nan}, {"rfs": -1}, {"rfh": math.nan}])
def test_a_senseless_budget_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Budget(**bad)

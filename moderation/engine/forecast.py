"""What a budget would cost a day, judged by how the model treats samples that it has not seen."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from classifier.engine import Budget, Model, Thresholds, lgdnbf
from classifier.engine.layers import BLOCK, PASS, REVIEW, decide

ROUND_SHARES = tuple(
    percent / 100 for percent in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
)


@dataclass(frozen=True, slots=True)
class Traffic:
    messages: float  # a day
    spam_share: float
    held_by_words: float = 0.0  # the share that entries and detectors send to review, whatever the budget
    audit_share: float = 0.0


@dataclass(frozen=True, slots=True)
class Forecast:
    """The counts are for one day."""

    budget: Budget
    thresholds: Thresholds
    ham_blocked: float
    spam_passed: float
    false_blocks: float
    misses: float
    model_reviews: float
    other_reviews: float  # for words and audits

    @property
    def reviews(self) -> float:
        return self.model_reviews + self.other_reviews


def forecast(model: Model, budget: Budget, traffic: Traffic, *, borrowed: bool = False) -> Forecast:
    """The samples give the rates for spam and for good messages; `traffic` says how many there are of each."""
    unseen, thresholds = model.parameters.unseen, model.thresholds(budget)
    distance = lgdnbf.signed_distance(unseen.x.astype(float), unseen.y, model.z)
    action, _ = decide(thresholds.cuts, (distance, unseen.log_odds.astype(float)), unseen.is_familiar & (not borrowed))
    spam, ham = (np.bincount(action[kind], minlength=3) / kind.sum() for kind in (unseen.is_spam, ~unseen.is_spam))
    spam_count = traffic.messages * traffic.spam_share
    ham_count = traffic.messages - spam_count
    model_reviews = float(spam_count * spam[REVIEW] + ham_count * ham[REVIEW])
    other_share = traffic.held_by_words + (1 - traffic.held_by_words) * traffic.audit_share
    return Forecast(
        budget,
        thresholds,
        ham_blocked=float(ham[BLOCK]),
        spam_passed=float(spam[PASS]),
        false_blocks=float(ham_count * ham[BLOCK]),
        misses=float(spam_count * spam[PASS]),
        model_reviews=model_reviews,
        other_reviews=(traffic.messages - model_reviews) * other_share,
    )


def propose_budgets(budget: Budget, capacity: int, cost_of: Callable[[Budget], Forecast]) -> list[Forecast]:
    """The strictest round budgets within `capacity`: moving the one for spam, the one for ham, and both together."""
    cost_of = cache(cost_of)
    steps = range(len(ROUND_SHARES))
    gap = bisect_left(ROUND_SHARES, budget.spam_passed) - bisect_left(ROUND_SHARES, budget.ham_blocked)
    paths = [
        [replace(budget, spam_passed=share) for share in ROUND_SHARES],
        [replace(budget, ham_blocked=share) for share in ROUND_SHARES],
        [
            replace(budget, ham_blocked=ROUND_SHARES[step], spam_passed=ROUND_SHARES[step + gap])
            for step in steps
            if step + gap in steps
        ],
    ]
    fitting = {}
    for path in paths:
        first = bisect_left(path, True, key=lambda step: _fits(cost_of(step), capacity, cost_of(budget)))
        if first < len(path):
            fitting[path[first]] = cost_of(path[first])
    return sorted(fitting.values(), key=lambda proposal: proposal.budget.ham_blocked)


def _fits(proposal: Forecast, capacity: int, present: Forecast) -> bool:
    """Within capacity, and moving no budget to where the samples are too few to promise it."""
    new, old = proposal.budget, present.budget
    return (
        proposal.reviews <= capacity
        and (new.ham_blocked == old.ham_blocked or not proposal.thresholds.ham_needed)
        and (new.spam_passed == old.spam_passed or proposal.thresholds.keeps_spam_budget)
    )


def live_spam_share(scores: np.ndarray, trained_share: float) -> float:
    """The likeliest share of spam among messages whose scores were calibrated where it was `trained_share`."""
    spam, ham = scores / trained_share, (1 - scores) / (1 - trained_share)
    share = trained_share
    for _ in range(50):  # expectation-maximisation
        share = float(np.mean(share * spam / (share * spam + (1 - share) * ham)))
    return share

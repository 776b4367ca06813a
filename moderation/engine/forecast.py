"""What a budget would cost a day, judged by how the model treats samples that it has not seen."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from classifier.engine import Budget, Model, Thresholds, lgdnbf
from classifier.engine.layers import BLOCK, PASS, REVIEW, decide
from moderation.engine.verdict import Verdict

ROUND_SHARES = tuple(
    percent / 100 for percent in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
)


class Overruled(NamedTuple):
    """The shares of spam, or of good messages, in which the budget does not have the last word."""

    held: float = 0.0  # an entry or a detector asks for a review
    settled: float = 0.0  # one blocks, or a reviewer has ruled on the text


NEVER = Overruled()


@dataclass(frozen=True, slots=True)
class Traffic:
    messages: float  # a day
    spam_share: float
    audit_share: float = 0.0
    of_spam: Overruled = NEVER
    of_ham: Overruled = NEVER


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
    # Listed words are mostly in spam, and add an item only where the model would have passed the message.
    kinds = ((spam_count * spam, traffic.of_spam), (ham_count * ham, traffic.of_ham))
    model_reviews = sum(float(counts[REVIEW]) * (1 - overruled.settled) for counts, overruled in kinds)
    word_reviews = sum(float(counts[PASS]) * overruled.held for counts, overruled in kinds)
    return Forecast(
        budget,
        thresholds,
        ham_blocked=float(ham[BLOCK]),
        spam_passed=float(spam[PASS]),
        false_blocks=float(ham_count * ham[BLOCK]),
        misses=float(spam_count * spam[PASS]),
        model_reviews=model_reviews,
        other_reviews=word_reviews + (traffic.messages - model_reviews - word_reviews) * traffic.audit_share,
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
        within_capacity = path[bisect_left(path, True, key=lambda step: cost_of(step).reviews <= capacity) :]
        if first := next((step for step in within_capacity if _fits(cost_of(step), capacity, budget)), None):
            fitting[first] = cost_of(first)
    fitting.pop(budget, None)
    return sorted(fitting.values(), key=lambda proposal: proposal.budget.ham_blocked)


def _fits(proposal: Forecast, capacity: int, old: Budget) -> bool:
    """Within capacity, and moving no budget to where the samples are too few to promise it."""
    new = proposal.budget
    return (
        proposal.reviews <= capacity
        and (new.ham_blocked == old.ham_blocked or not proposal.thresholds.ham_needed)
        and (new.spam_passed == old.spam_passed or proposal.thresholds.keeps_spam_budget)
    )


def traffic_like(verdicts: Sequence[Verdict], trained_share: float, messages: float, audit_share: float) -> Traffic:
    """A day of `messages` that are like those with these scored verdicts."""
    is_spam = live_chances(np.array([verdict.score for verdict in verdicts]), trained_share)
    overruled = np.array([_overruled(verdict) for verdict in verdicts])
    of_spam, of_ham = (
        Overruled(*(weights @ overruled / (weights.sum() or 1)).tolist()) for weights in (is_spam, 1 - is_spam)
    )
    return Traffic(messages, float(is_spam.mean()), audit_share, of_spam, of_ham)


def _overruled(verdict: Verdict) -> Overruled:
    actions = {hit.action for hit in verdict.hits}
    settled = "block" in actions or verdict.decided_by == "reviewer"
    return Overruled(float("review" in actions and not settled), float(settled))


def live_chances(scores: np.ndarray, trained_share: float) -> np.ndarray:
    """Scores that were calibrated where `trained_share` was spam, corrected for the likeliest share among them."""
    spam, ham = scores / trained_share, (1 - scores) / (1 - trained_share)
    share = trained_share
    for _ in range(50):  # expectation-maximisation
        chances: np.ndarray = share * spam / (share * spam + (1 - share) * ham)
        share = float(chances.mean())
    return chances

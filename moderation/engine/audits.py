"""From random audits of passed and blocked messages to the two error rates that budgets speak of."""

import math
from collections.abc import Mapping
from typing import NamedTuple

Z_95 = 1.96


class Audited(NamedTuple):
    """The audited messages of one verdict."""

    checked: int = 0
    overturned: int = 0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def error_rates(
    verdicts: Mapping[str, int], blocks: Audited, passes: Audited, outcomes: Mapping[str, int]
) -> tuple[Estimate | None, Estimate | None]:
    """The share of good messages blocked and the share of spam passed, each None until its side has an audit.

    An audit measures the reverse, such as the share of blocked messages that were good. The counts of `verdicts` turn
    it round, with the reviewers' `outcomes` for what was sent to review. Both rates rise with both audited shares, so
    the ends of those intervals bound them.
    """
    blocked, passed, reviewed = (verdicts.get(action, 0) for action in ("block", "pass", "review"))
    spam, ham = (max(outcomes.get(action, 0), 0) for action in ("block", "pass"))
    ham_blocked, spam_passed = [], []
    shares = (_interval(blocks), _interval(passes), _in_review(ham, spam, reviewed), _in_review(spam, ham, reviewed))
    for good_share, spam_share, ham_in_review, spam_in_review in zip(*shares, strict=True):
        false_blocks, misses = blocked * good_share, passed * spam_share
        ham_blocked.append(_share(false_blocks, passed - misses + reviewed * ham_in_review))
        spam_passed.append(_share(misses, blocked - false_blocks + reviewed * spam_in_review))
    return Estimate(*ham_blocked) if blocks.checked else None, Estimate(*spam_passed) if passes.checked else None


def _interval(audited: Audited) -> Estimate:
    """Wilson's 95% interval, corrected for continuity: without that it is too narrow for a handful of errors."""
    checked, overturned = audited
    if not checked:
        return Estimate(0.0, 0.0, 1.0)

    def bound(side: int) -> float:
        count = overturned + side / 2
        if not 0 < count < checked:
            return float(side > 0)
        spread = Z_95 * math.sqrt(count * (1 - count / checked) + Z_95**2 / 4)
        return (count + Z_95**2 / 2 + side * spread) / (checked + Z_95**2)

    return Estimate(overturned / checked, bound(-1), bound(1))


def _in_review(own: int, other: int, reviewed: int) -> tuple[float, float, float]:
    """One label's share of the messages sent to review: the likeliest, the most and the least.

    Reviewers take the riskiest first, so those that still wait may be of either label.
    """
    decided = min((own + other) / (reviewed or 1), 1)
    known = decided * own / (own + other or 1)
    return known + (1 - decided) * (own + 1) / (own + other + 2), known + 1 - decided, known


def _share(wrong: float, right: float) -> float:
    return wrong / (wrong + right) if wrong else 0.0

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
    verdicts: Mapping[str, int], blocks: Audited, passes: Audited, spam_in_review: float
) -> tuple[Estimate | None, Estimate | None]:
    """The share of good messages blocked and the share of spam passed, each None until its side has an audit.

    An audit measures the reverse, such as the share of blocked messages that were good. The counts of `verdicts` turn
    it round. Both rates rise with both audited shares, so the ends of those intervals bound them.
    """
    blocked, passed, reviewed = (verdicts.get(action, 0) for action in ("block", "pass", "review"))
    ham_blocked, spam_passed = [], []
    for good_share, spam_share in zip(_interval(blocks), _interval(passes), strict=True):
        false_blocks, misses = blocked * good_share, passed * spam_share
        ham_blocked.append(_share(false_blocks, passed - misses + reviewed * (1 - spam_in_review)))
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


def _share(wrong: float, right: float) -> float:
    return wrong / (wrong + right) if wrong else 0.0

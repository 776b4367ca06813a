"""How well scores and actions agree with labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classifier.engine.layers import BLOCK, PASS, REVIEW


@dataclass(frozen=True, slots=True)
class Metrics:
    """Shares from 0 to 1, or None where there is nothing to divide by."""

    messages: int
    spam: int
    ham: int
    errors: int  # this and the next three cut the score at 0.5
    spam_recall: float | None
    spam_precision: float | None
    accuracy: float | None
    review_share: float | None
    ham_blocked: float | None
    spam_passed: float | None
    one_minus_auc: float | None


def measure(is_spam: ArrayLike, score: ArrayLike, action: ArrayLike) -> Metrics:
    """`action` holds indices into ACTIONS."""
    is_spam, score, action = np.asarray(is_spam, bool), np.asarray(score, float), np.asarray(action, int)
    called_spam = score >= 0.5
    return Metrics(
        messages=len(is_spam),
        spam=int(is_spam.sum()),
        ham=int((~is_spam).sum()),
        errors=int((called_spam != is_spam).sum()),
        spam_recall=_mean(called_spam[is_spam]),
        spam_precision=_mean(is_spam[called_spam]),
        accuracy=_mean(called_spam == is_spam),
        review_share=_mean(action == REVIEW),
        ham_blocked=_mean(action[~is_spam] == BLOCK),
        spam_passed=_mean(action[is_spam] == PASS),
        one_minus_auc=_misordered_share(score[is_spam], score[~is_spam]),
    )


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


def _misordered_share(spam: np.ndarray, ham: np.ndarray) -> float | None:
    """The share of (spam, ham) pairs in which the ham scores higher; a tie counts half."""
    if not len(spam):
        return None
    spam = np.sort(spam)
    return _mean((spam.searchsorted(ham, "left") + spam.searchsorted(ham, "right")) / (2 * len(spam)))

"""From "looks listed" to "is worth listing"."""

import numpy as np
from scipy.special import betainc

# A new word must be as precise as a typical listed word, within these limits on its share of spam.
PRECISION_LIMITS = (0.6, 0.9)
# The chance that a word is worth listing if it catches no spam that the lexicon misses.
REDUNDANT_WORTH = 0.3


class Worth:
    """A word is worth listing if it is like the listed words, is as precise as they are, and catches new spam."""

    def __init__(self, scores: np.ndarray, listed: np.ndarray, spam_shares: np.ndarray) -> None:
        # The very best strings are taken to be all worth listing, so they show what share of such words is listed.
        best = np.argsort(-scores, kind="stable")[: max(10, listed.sum() // 4)]
        self.listed_share = float((listed[best].sum() + 1) / (len(best) + 2))
        # Elkan and Noto's correction for unlabelled data can pass 1. tanh keeps small values, and the order of all.
        odds = scores / np.maximum(1 - scores, 1e-9)
        self._likeness = np.tanh(odds * (1 - self.listed_share) / self.listed_share)
        self.required_precision = float(np.clip(np.median(spam_shares[listed]), *PRECISION_LIMITS))

    def probability(self, strings: np.ndarray, spam: np.ndarray, new_spam: np.ndarray, ham: np.ndarray) -> np.ndarray:
        required = self.required_precision
        # The prior is one ham sample, with as much spam as would just pass.
        precise = 1 - betainc(spam + required / (1 - required), ham + 1, required)
        useful = (new_spam + 2 * REDUNDANT_WORTH) / (new_spam + 2)
        return self._likeness[strings] * precise * useful

"""From "looks listed" to "is worth listing"."""

import numpy as np
from scipy.special import betainc

# A new word must be as precise as the better listed words, within these limits on its share of spam.
PRECISION_LIMITS = (0.6, 0.9)
# No lexicon is taken to hold more than this share of the words worth listing.
MOST_LISTED_SHARE = 0.5
# Ham samples are few beside the language, so this much of jieba's frequency counts as one more of them.
FREQUENCY_PER_HAM = 1200


class Worth:
    """A word is worth listing if it is like the listed words, catches new spam, and is as harmless as they are."""

    def __init__(self, scores: np.ndarray, listed: np.ndarray, features: dict[str, np.ndarray]) -> None:
        # The best strings are taken to be all worth listing, so they show what share of such words is listed.
        best = np.argsort(-scores, kind="stable")[: listed.sum()]
        self.listed_share = min(float((listed[best].sum() + 1) / (len(best) + 2)), MOST_LISTED_SHARE)
        # Elkan and Noto's correction for unlabelled data.
        self._likeness = scores / np.maximum(1 - scores, 1e-9) * (1 - self.listed_share) / self.listed_share
        self.required_precision = float(np.clip(np.quantile(features["spam_share"][listed], 0.75), *PRECISION_LIMITS))
        self._typical_spam = np.median(features["spam"][listed])
        self._most_ham = np.quantile(features["ham"][listed], 0.95) + 2
        self._unseen_ham = np.expm1(features["dictionary_frequency"]) / FREQUENCY_PER_HAM

    def probability(self, strings: np.ndarray, spam: np.ndarray, new_spam: np.ndarray, ham: np.ndarray) -> np.ndarray:
        """The chance that each of these strings is worth listing, given the samples that it hits."""
        usefulness = (spam / self._typical_spam) ** 0.3 * (new_spam + 0.6) / (new_spam + 2)
        # The product can pass 1. tanh keeps small values, and the order of all.
        wanted = np.tanh(self._likeness[strings] * usefulness)
        # The prior is one ham sample, with as much spam as would just pass.
        required = self.required_precision
        precise = 1 - betainc(spam + required / (1 - required), ham + self._unseen_ham[strings] + 1, required)
        # However precise, a word that hits more ham than nearly every listed word is too broad.
        narrow = 1 / (1 + (ham / self._most_ham) ** 2)
        return wanted * precise * narrow

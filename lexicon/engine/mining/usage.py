"""Features of where a string is used: in spam or ham, beside listed words or alone, lately or always."""

from dataclasses import dataclass

import numpy as np

from lexicon.engine.mining.strings import Strings

NEAR = 6  # units


@dataclass(frozen=True)
class Marks:
    """The lexicon's hits, as spans of units."""

    term: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def count_between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """How many hits overlap each span."""
        return np.searchsorted(np.sort(self.start), end) - np.searchsorted(np.sort(self.end), start, side="right")


def usage_features(strings: Strings, marks: Marks, recent: np.ndarray) -> dict[str, np.ndarray]:
    corpus = strings.corpus
    spam, ham = strings.count_texts(corpus.is_spam), strings.count_texts(~corpus.is_spam)
    base_rate = corpus.is_spam.mean()

    # A listed word must not see itself: hits on any occurrence of the string in the same text do not count.
    own = marks.count_between(strings.start, strings.end)
    visit = np.cumsum((np.diff(strings.string, prepend=-1) != 0) | (np.diff(strings.text, prepend=-1) != 0)) - 1
    in_text = np.bincount(corpus.text_of[marks.start], minlength=len(corpus.is_spam))[strings.text]
    accompanied = in_text > np.bincount(visit, own)[visit]
    near = accompanied & (marks.count_between(strings.start - NEAR, strings.end + NEAR) > own)
    spam_uses = strings.total(strings.in_spam)

    return {
        "spam": spam,
        "ham": ham,
        "spam_share": (spam + base_rate) / (spam + ham + 1),
        "spam_share_alone": (strings.total(strings.in_spam & ~accompanied) + base_rate)
        / (strings.total(~accompanied) + 1),
        "with_listed": strings.total(strings.in_spam & accompanied) / spam_uses,
        "beside_listed": strings.total(strings.in_spam & near) / spam_uses,
        "text_length": strings.mean(np.log(corpus.lengths)[strings.text]),
        "growth": _growth(strings, recent),
    }


def _growth(strings: Strings, recent: np.ndarray) -> np.ndarray:
    """How many times as common each string is in recent spam as in older spam."""
    is_spam = strings.corpus.is_spam
    if not 0 < (recent_share := recent[is_spam].mean()) < 1:
        return np.ones(len(strings))
    # Both rates are drawn towards each other, so that a rare string shows little growth.
    new, old = strings.count_texts(is_spam & recent), strings.count_texts(is_spam & ~recent)
    prior = 1 / min(recent_share, 1 - recent_share)
    return (new / recent_share + prior) / (old / (1 - recent_share) + prior)

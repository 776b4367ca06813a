"""Enough harmless text around an advert outweighs it, so a text that would pass is searched for a spam-like part.

Its peak, the weight of its worst stretch, is compared with those of ham. A model that has seen too little ham for that
reads very long texts in passages instead.
"""

import math
from collections.abc import Sequence

import numpy as np

SUSPECTED_HAM_SHARE = 0.001
MIN_HAM = 200  # so that at most 0.5% of new ham has a higher peak than all of them
MIN_PEAK = 1.0  # samples that are all very alike would otherwise make any new word suspect
MIN_PASSAGE = 40
SUSPECT_LOG_ODDS = 1.0


def peak_limit(ham_peaks: np.ndarray) -> float:
    """The peak that hardly any ham exceeds, from those of unseen samples that were taken for ham."""
    if len(ham_peaks) < MIN_HAM:
        return math.inf
    return max(MIN_PEAK, float(np.quantile(ham_peaks, 1 - SUSPECTED_HAM_SHARE, method="higher")))


def measure_spam(spam: Sequence[str]) -> tuple[int, int]:
    """The length of a passage, which is that of usual spam, and the length beyond which a text may be padded."""
    usual, long = np.quantile(list(map(len, spam)), [0.5, 0.9]).clip(MIN_PASSAGE)
    return int(usual), 2 * int(long)


def passages(text: str, length: int) -> list[str]:
    """The last one overlaps the one before it, so that all are equally long."""
    last = len(text) - length
    return [text[start : start + length] for start in (*range(0, last, length), last)]


def hides_spam(log_odds: np.ndarray) -> bool:
    """From the log-odds of a text's passages. The more there are, the likelier one looks like spam by chance."""
    return bool(log_odds.max() > SUSPECT_LOG_ODDS + math.log(len(log_odds)))

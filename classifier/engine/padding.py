"""Enough harmless text around an advert outweighs it, so a text much longer than spam is also read in passages."""

import math
from collections.abc import Sequence

import numpy as np

MIN_PASSAGE = 40
SUSPECT_LOG_ODDS = 1.0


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

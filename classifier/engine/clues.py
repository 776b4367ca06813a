"""From the weights of overlapping n-grams to a few spans that a person can read."""

from dataclasses import dataclass

import numpy as np

from classifier.engine.alphabet import DIGIT, LETTER, PUNCTUATION, SPACE, kinds_of

MAX_TOKENS = 6
# A clue grows over neighbours that weigh this share of its heaviest token.
NEIGHBOUR_SHARE = 0.4
MIN_SHARE_OF_STRONGEST = 0.05


@dataclass(frozen=True, slots=True)
class Clue:
    start: int
    end: int
    weight: float  # in log-odds; positive is towards spam


def find_clues(text: str, spans: np.ndarray, weights: np.ndarray, limit: int) -> list[Clue]:
    """The strongest clues first. They do not overlap, and do not cut a word or a number."""
    starts, ends = _tokens(kinds_of(text))
    running = np.concatenate([[0], _spread(len(text), spans, weights).cumsum()])
    token_weights = running[ends] - running[starts]
    floor = max(1e-6, MIN_SHARE_OF_STRONGEST * np.abs(token_weights).max(initial=0))
    is_free = np.ones(len(starts), bool)
    clues: list[Clue] = []

    def joins(token: int, peak: int) -> bool:
        return (
            0 <= token < len(starts)
            and is_free[token]
            and token_weights[token] / token_weights[peak] >= NEIGHBOUR_SHARE
        )

    for peak in np.argsort(-np.abs(token_weights), kind="stable").tolist():
        if len(clues) >= 2 * limit or abs(token_weights[peak]) < floor:
            break
        if not is_free[peak]:
            continue
        first = last = peak
        while last - first + 1 < MAX_TOKENS:
            if joins(last + 1, peak) and starts[last + 1] == ends[last]:
                last += 1
            elif joins(first - 1, peak) and ends[first - 1] == starts[first]:
                first -= 1
            else:
                break
        is_free[first : last + 1] = False
        clues.append(Clue(int(starts[first]), int(ends[last]), float(token_weights[first : last + 1].sum())))
    return sorted(clues, key=lambda clue: -abs(clue.weight))[:limit]


def _tokens(kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the words, and of the other characters that are neither blank nor punctuation."""
    in_word = (kinds == LETTER) | (kinds == DIGIT)
    continues = np.concatenate([[False], in_word[:-1] & in_word[1:], [False]])[: len(kinds) + 1]
    is_shown = (kinds != SPACE) & (kinds != PUNCTUATION)
    return np.flatnonzero(is_shown & ~continues[:-1]), np.flatnonzero(is_shown & ~continues[1:]) + 1


def _spread(length: int, spans: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each character's even share of the features that cover it."""
    starts, ends = spans.T
    shares = weights / np.maximum(ends - starts, 1)
    return (np.bincount(starts, shares, length + 1) - np.bincount(ends, shares, length + 1)).cumsum()[:length]

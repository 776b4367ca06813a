"""What mining takes and returns."""

from dataclasses import dataclass
from typing import Literal

from lexicon.engine import Term

# Each reason's code, and an English sentence for its value.
REASONS = {
    "sounds_like": "Sounds like the listed word {}",
    "looks_like": "Is written almost like the listed word {}",
    "stands_for": "Stands where the listed word {} usually does",
    "spam_share": "{}% of the samples that hold it are spam",
    "newly_caught": "Catches {} spam samples that the lexicon misses",
    "beside_listed": "Comes with a listed word in {}% of its spam",
    "shares_characters": "Shares characters with the listed word {}",
    "new_word": "Is in no dictionary, yet stands as a word in {} different contexts",
    "growing": "Is {} times as common in recent spam",
}

Reason = tuple[str, int | float | str]


class TooLittleData(ValueError):
    """There is not enough to learn from. The message says what is missing."""


@dataclass(frozen=True, slots=True)
class Listed:
    term: Term
    category: str
    action: str


@dataclass(frozen=True, slots=True)
class Judged:
    """A reviewer's decision on a text that the entry `word` hit. `upheld` is False if the reviewer passed it."""

    word: str
    text: str
    upheld: bool


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: Literal["word", "disguise"]
    word: str
    probability: float
    category: str
    action: str
    target: str  # the listed word that a disguise stands for
    reasons: tuple[Reason, ...]
    spam_hits: int
    spam_newly_caught: int
    ham_hits: int
    examples: tuple[int, ...]  # indexes of texts: spam first, then ham


@dataclass(frozen=True, slots=True)
class MiningResult:
    proposals: list[Proposal]
    figures: dict[str, int | float]
    loss_curve: dict[str, list[float]]  # "train" and "held_out": the log loss after each tree
    importances: dict[str, float]  # each feature's share in the listed strings' scores, largest first

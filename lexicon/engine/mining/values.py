"""What mining takes and returns."""

from dataclasses import dataclass
from typing import Literal

from lexicon.engine import Term

# The codes of reasons. The first four come with a listed word, the next two with a percentage, the rest with a number.
REASONS = (
    *("sounds_like", "looks_like", "stands_for", "shares_characters"),
    *("spam_share", "beside_listed", "new_word", "growing"),
)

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

"""What goes into a matcher and what comes out."""

import re
from dataclasses import dataclass

import msgspec

from lexicon.engine.folding import fold_text

MAX_WORD_LENGTH = 100

# From plain to far-fetched. A hit that mixes routes is named after the last of them.
KINDS = (
    "exact",
    "case",
    "width",
    "traditional",
    "noise",
    "stutter",
    "digits",
    "confusable",
    "leet",
    "homophone",
    "lookalike",
    "pinyin",
    "initials",
    "split",
    "emoji",
    "variant",
)
REASONS = ("inside_word", "boundary", "implausible", "allowed", "requires", "unless")

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Term:
    """A word to find, with its context rules and the other spellings that stand for it."""

    word: str
    requires: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    exact: bool = False
    variants: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if str in (type(self.requires), type(self.unless), type(self.variants)):
            raise TypeError("requires, unless and variants each take a tuple of words, not one string")


class Hit(msgspec.Struct, frozen=True, gc=False):
    """A listed word found at `text[start:end]`."""

    word: str
    start: int
    end: int
    kind: str


class NearHit(msgspec.Struct, frozen=True, gc=False):
    """A possible hit that was dropped. `detail` is the phrase, rule word or likelier reading behind the `reason`."""

    word: str
    start: int
    end: int
    kind: str
    reason: str
    detail: str


def check_word(word: str) -> None:
    """Raise ValueError, naming the cause, if the word cannot be listed."""
    canonical_form(word)


def canonical_form(word: str) -> str:
    if UNSTORABLE.search(word):
        raise ValueError(f"The word {word[:20]!r} contains a NUL or a lone surrogate.")
    folded = fold_text(word)
    if not folded:
        raise ValueError(f"The word {word[:20]!r} is empty, or has only spaces and invisible characters.")
    if (length := max(len(word), len(folded))) > MAX_WORD_LENGTH:
        raise ValueError(f"The word {word[:20]!r}… has {length} characters; the limit is {MAX_WORD_LENGTH}.")
    return word if folded == word else folded  # a large lexicon then holds one string for most words

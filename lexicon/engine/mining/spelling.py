"""A word's pieces and their sounds."""

import re
from functools import cache

from lexicon.engine.folding import syllable_names, syllable_table

PIECE = re.compile(r"[a-z0-9']+|\w")
# Pairs that many speakers do not tell apart: zh and z, n and l, -ng and -n.
BLURRED = re.compile(r"(?<=^[zcs])h|(?<=n)g$")


def pieces_of(folded: str) -> list[str]:
    """The Han characters and Latin words of a folded word."""
    return PIECE.findall(folded)


def sound_of(piece: str) -> str:
    """A Han character's blurred, toneless pinyin. A Latin word is its own sound."""
    syllable = syllable_table().item(ord(piece)) if len(piece) == 1 else 0
    return _blurred_syllables()[syllable] if syllable else piece


@cache
def _blurred_syllables() -> list[str]:
    return [re.sub("^n", "l", BLURRED.sub("", name)) for name in syllable_names()]

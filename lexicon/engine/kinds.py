"""Names the route of a hit that folding alone explains."""

import re
import unicodedata

from lexicon.engine.folding import fold_text
from lexicon.engine.latin import HAN
from lexicon.engine.terms import KINDS

# Accents, variation selectors and skin tones belong to the character before them.
MARKS = re.compile("[\u0300-\u036f\u20d0-\u20ff\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]+")


def folding_kind(word: str, written: str) -> str:
    if written == word:
        return "exact"
    if written.lower() == word.lower():
        return "case"
    changed = set(written.lower()) - set(word.lower())
    return max(map(_character_kind, changed), key=KINDS.index, default="noise")


def _character_kind(character: str) -> str:
    folded = fold_text(character)
    if (character.isascii() and folded) or unicodedata.decomposition(character).startswith(("<wide>", "<narrow>")):
        return "width"
    if HAN.match(folded):
        return "traditional" if HAN.match(character) else "lookalike"
    if character.isnumeric() or character == "\N{COMBINING ENCLOSING KEYCAP}":
        return "digits"
    return "confusable" if folded or unicodedata.combining(character) else "noise"

"""Rules out, cheaply, the Latin words that are part of no disguise: most of an English text.

A hit takes in a run of letters whole or not at all, so the run must be a piece of a spelling or of its pinyin.
Both are compared as *skeletons*, which no disguise made of letters changes: repeats and "h" are left out, and letters
that stand for each other (`conventions.LEET`) are one.
"""

from string import ascii_lowercase

import numpy as np

from lexicon.engine.kernels import inner, integer, kernel
from lexicon.engine.kernels.layout import LETTER
from lexicon.engine.kernels.units import MOST_INITIALS

GRAM_LETTERS, LETTER_BITS = 4, 5
GRAM_MASK = (1 << GRAM_LETTERS * LETTER_BITS) - 1

_STANDS_FOR = {"l": "i", "1": "i", "0": "o", "v": "u", "w": "u", "p": "f", "h": ""}
_NUMBERS = {letter: number for number, letter in enumerate(ascii_lowercase, 1)}
SKELETON_LETTERS = np.array([_NUMBERS.get(_STANDS_FOR.get(sign, sign), 0) for sign in map(chr, range(128))], np.uint8)


@kernel
def build_grams(characters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A bit for each short piece of the words' skeletons, read backwards."""
    grams = np.zeros(GRAM_MASK // 8 + 1, np.uint8)
    for word in range(len(bounds) - 1):
        gram = integer(0)
        for position in range(bounds[word + 1] - 1, bounds[word] - 1, -1):
            gram = _extend(gram, characters[position])
            for length in range(GRAM_LETTERS + 1):
                piece = gram & (1 << length * LETTER_BITS) - 1
                grams[piece >> 3] |= 1 << (piece & 7)
    return grams


@inner
def start_of_idle_run(units: np.ndarray, end: int, grams: np.ndarray) -> int:
    """Where the run of letters before `end` starts, if no hit can take it in; and otherwise `end`."""
    start, gram, is_known, is_ascii = end, integer(0), 1, True
    while start and units[start - 1].category == LETTER:
        start -= 1
        gram = _extend(gram, units[start].character)
        is_known &= grams[gram >> 3] >> (gram & 7)
        is_ascii &= units[start].character < len(SKELETON_LETTERS)
    return start if is_ascii and not is_known and end - start > MOST_INITIALS else end


@inner
def _extend(gram: int, character: int) -> int:
    letter = SKELETON_LETTERS[min(integer(character), len(SKELETON_LETTERS) - 1)]
    is_left_out = (letter == 0) | (letter == gram & (1 << LETTER_BITS) - 1)
    return gram if is_left_out else (gram << LETTER_BITS | letter) & GRAM_MASK

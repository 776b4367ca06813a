"""Picks out the stretches of a batch that the Aho-Corasick automaton needs to see: little more than its finds."""

import numpy as np

from lexicon.engine.kernels import enlarged, inner, integer, kernel, unsigned
from lexicon.engine.kernels.fold import fold_into, room_to_fold
from lexicon.engine.kernels.layout import STRETCH_BYTE

BYTES_A_CHARACTER = 5  # at most, with the NUL that ends a stretch


@kernel
def build_prefixes(characters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A Bloom filter of the words' prefixes from two characters on, and of the words with a NUL after them."""
    prefixes = np.zeros(len(characters) + 1024, np.int64)
    for word in range(len(bounds) - 1):
        key = _extend(integer(0), characters[bounds[word]])
        for position in range(bounds[word] + 1, bounds[word + 1]):
            key = _extend(key, characters[position])
            prefixes[_cell(prefixes, key)] |= _bits(key)
        prefixes[_cell(prefixes, _ended(key))] |= _bits(_ended(key))
    return prefixes


@kernel
def find_stretches(
    points: np.ndarray,
    bounds: np.ndarray,
    fold: np.ndarray,
    ligatures: np.ndarray,
    prefixes: np.ndarray,
    inside_words: bool,
) -> np.ndarray:
    """The folded stretches in which a word may lie, as UTF-8 with a NUL after each.

    pyahocorasick tries a node's children one by one, so it is fed bytes, which keep the nodes narrow.
    Words that begin inside a Latin one are left out, unless `inside_words`.
    """
    folded = np.empty(room_to_fold(bounds, ligatures), np.uint32)
    origins = np.empty(len(folded), np.uint32)
    stretches = np.empty(0, STRETCH_BYTE)
    count = integer(0)
    for text in range(len(bounds) - 1):
        size = fold_into(folded, origins, points[bounds[text] : bounds[text + 1]], fold, ligatures)
        needed = count + BYTES_A_CHARACTER * size
        if needed > len(stretches):
            stretches = enlarged(stretches, count, needed)
        count = _add_stretches(folded[: size + 1], text, prefixes, inside_words, stretches, count)
    return stretches[:count]


@inner
def _add_stretches(
    folded: np.ndarray, text: int, prefixes: np.ndarray, inside_words: bool, stretches: np.ndarray, count: int
) -> int:
    stop, follows_letter = 0, False
    for position in range(len(folded) - 1):
        first = _extend(integer(0), folded[position])
        is_letter = (unsigned(folded[position] - ord("a")) < 26) & (not inside_words)
        may_begin = _holds(prefixes, _ended(first)) | _holds(prefixes, _extend(first, folded[position + 1]))
        if may_begin & (not is_letter & follows_letter):
            stop = max(stop, _longest_word_end(folded, position, prefixes))
        follows_letter = is_letter
        if position < stop:
            count = _write_utf8(folded[position], stretches, count)
            stretches[count - 1].text, stretches[count - 1].end = text, position + 1
            if position + 1 == stop:
                stretches[count].value = 0
                count += 1
    return count


@inner
def _longest_word_end(folded: np.ndarray, start: int, prefixes: np.ndarray) -> int:
    key, longest = _extend(integer(0), folded[start]), 0
    for end in range(start + 1, len(folded)):
        if _holds(prefixes, _ended(key)):
            longest = end
        key = _extend(key, folded[unsigned(end)])
        if not _holds(prefixes, key):
            break
    return longest


@inner
def _extend(key: int, character: int) -> int:
    return ((key ^ key >> 29) + character + 1) * 0x2545F4914F6CDD1D


@inner
def _ended(key: int) -> int:
    return _extend(key, unsigned(0))


@inner
def _holds(prefixes: np.ndarray, key: int) -> bool:
    return prefixes[_cell(prefixes, key)] & _bits(key) == _bits(key)


@inner
def _cell(prefixes: np.ndarray, key: int) -> int:
    return unsigned(integer(unsigned(key >> 32)) * len(prefixes) >> 32)


@inner
def _bits(key: int) -> int:
    return 1 << (key >> 26 & 63) | 1 << (key >> 20 & 63)


@inner
def _write_utf8(character: int, stretches: np.ndarray, count: int) -> int:
    trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000)
    stretches[count].value = character >> 6 * trailing | (0x00, 0xC0, 0xE0, 0xF0)[trailing]
    for index in range(1, trailing + 1):
        stretches[count + index].value = 0x80 | character >> 6 * (trailing - index) & 0x3F
    return count + trailing + 1

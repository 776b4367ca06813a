"""Folds a batch, and picks out the stretches of it that the Aho-Corasick automaton needs to see."""

import numpy as np

from lexicon.engine.kernels import inner, integer, kernel, unsigned

# In the table that `fold_batch` takes, this plus n marks a ligature, spelled out in row n of another.
FIRST_LIGATURE = 0x110000
SPACE = ord(" ")
# A cell of a hash table of how words begin: a bit that stands for each hash in it, and the longest word's length.
REACH = np.dtype([("hash_bits", "u1"), ("length", "u1")])


@kernel
def build_reach(characters: np.ndarray, bounds: np.ndarray, reach: np.ndarray) -> None:
    """Enter each word in `reach` by the hash of its first three characters."""
    for word in range(len(bounds) - 1):
        key = integer(0)
        for position in range(bounds[word], min(bounds[word] + 3, bounds[word + 1])):
            key = _extend(key, characters[position])
        cell = reach[unsigned(key * len(reach) >> 32)]
        cell.hash_bits |= 1 << (key >> 8 & 7)
        cell.length = max(cell.length, bounds[word + 1] - bounds[word])


@kernel
def fold_batch(
    points: np.ndarray, bounds: np.ndarray, fold: np.ndarray, ligatures: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The folded characters, their offsets in `points` and their bounds; then what `_stretches` makes of them."""
    folded = np.empty(len(points) * ligatures.shape[1] + 2, np.uint32)
    origins = np.empty(len(folded), np.int32)
    folded_bounds = np.empty(len(bounds), np.int64)
    size = _fold(points, bounds, fold, ligatures, folded, origins, folded_bounds)
    utf8 = np.empty(5 * size, np.uint8)
    positions = np.empty(len(utf8), np.int32)
    return folded, origins, folded_bounds, utf8[: _stretches(folded, folded_bounds, reach, utf8, positions)], positions


@inner
def _fold(
    points: np.ndarray,
    bounds: np.ndarray,
    fold: np.ndarray,
    ligatures: np.ndarray,
    folded: np.ndarray,
    origins: np.ndarray,
    folded_bounds: np.ndarray,
) -> int:
    size = folded_bounds[0] = 0
    for text in range(len(bounds) - 1):
        previous = SPACE
        for position in range(bounds[text], bounds[text + 1]):
            character = integer(fold[points[unsigned(position)]])
            if character >= FIRST_LIGATURE:
                for part in ligatures[character - FIRST_LIGATURE]:
                    folded[size], origins[size] = part, position
                    size += part != 0
            elif character == 0 or character == previous == SPACE:
                continue
            else:
                folded[unsigned(size)], origins[unsigned(size)] = character, position
                size += 1
            previous = character
        folded_bounds[text + 1] = size
    folded[size] = folded[size + 1] = 0
    return size


@inner
def _stretches(
    folded: np.ndarray, bounds: np.ndarray, reach: np.ndarray, utf8: np.ndarray, positions: np.ndarray
) -> int:
    """Write the stretches in which a word may lie, NUL after each, and note for each byte where it came from.

    pyahocorasick tries a node's children one by one, so it is fed bytes, which keep the nodes narrow.
    """
    size = 0
    for text in range(len(bounds) - 1):
        stop = 0
        for position in range(bounds[text], bounds[text + 1]):
            key = integer(0)
            for offset in range(3):
                key = _extend(key, folded[unsigned(position + offset)])
                cell = reach[unsigned(key * len(reach) >> 32)]
                if cell.hash_bits >> (key >> 8 & 7) & 1:
                    stop = max(stop, position + cell.length)
            if position < stop:
                size = _write_utf8(folded[position], utf8, size)
                positions[size - 1] = position
                if position + 1 in (stop, bounds[text + 1]):
                    utf8[size] = 0
                    size += 1
    return size


@inner
def _extend(key: int, character: int) -> int:
    return ((key >> 1) + character + 1) * 0x5BD1E995 & 0xFFFFFFFF


@inner
def _write_utf8(character: int, utf8: np.ndarray, size: int) -> int:
    trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000)
    utf8[size] = character >> 6 * trailing | (0x00, 0xC0, 0xE0, 0xF0)[trailing]
    for index in range(1, trailing + 1):
        utf8[size + index] = 0x80 | character >> 6 * (trailing - index) & 0x3F
    return size + trailing + 1

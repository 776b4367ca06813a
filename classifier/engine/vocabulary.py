"""The features that a model knows, and the quick way from a feature's key to its row."""

import numba
import numpy as np

from classifier.engine.families import FAMILY_BITS, FAMILY_MASK
from classifier.engine.memory import LOOKAHEAD, aligned, prefetch


class Vocabulary:
    """Row 0 stands for every unknown feature, and row i for the i-th of the sorted keys."""

    def __init__(self, keys: np.ndarray) -> None:
        # Keys are hashes, so their top bits say nearly where they sort.
        bits = len(keys).bit_length()
        self._shift = 32 - bits
        starts = np.ones((1 << bits) + 1, np.uint32)
        starts[1:] += np.bincount(keys >> self._shift, minlength=1 << bits).cumsum(dtype=np.uint32)
        self._starts = aligned(starts)
        self._keys = aligned(np.concatenate([[0], keys, np.full(4, 2**32 - 1)]).astype(np.uint32))

    def look_up(self, keys: np.ndarray) -> np.ndarray:
        """The keys with a row in the place of each hash."""
        return _look_up(keys, self._keys, self._starts, self._shift)


@numba.njit(cache=True, nogil=True)
def _look_up(wanted: np.ndarray, keys: np.ndarray, starts: np.ndarray, shift: int) -> np.ndarray:
    # Unsigned indices spare Numba its test for negative ones.
    found = np.empty(len(wanted), np.uint32)
    size, step = np.uint32(len(wanted)), np.uint32(1)
    for index in range(size):
        if index + LOOKAHEAD < size:
            prefetch(starts, wanted[np.uint32(index + LOOKAHEAD)] >> shift)
        found[index] = starts[np.uint32(wanted[index] >> shift)]
    for index in range(size):
        if index + LOOKAHEAD < size:
            prefetch(keys, found[np.uint32(index + LOOKAHEAD)])
        key, row = wanted[index], found[index]
        # Two steps without a branch, which are nearly always enough.
        row = np.uint32(row + (keys[row] < key) + (keys[row + step] < key))
        while keys[row] < key:
            row = np.uint32(row + step)
        found[index] = (row * (keys[row] == key)) << FAMILY_BITS | (key & FAMILY_MASK)
    return found

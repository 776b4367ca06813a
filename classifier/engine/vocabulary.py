"""The features that a model knows, and the quick way from a feature's key to its row."""

import numba
import numpy as np

from classifier.engine.families import FAMILY_BITS, FAMILY_MASK
from classifier.engine.memory import LOOKAHEAD, prefetch


class Vocabulary:
    """Row 0 stands for every unknown feature, and row i for the i-th of the sorted keys."""

    def __init__(self, keys: np.ndarray) -> None:
        # Keys are hashes, so their top bits say nearly where they sort.
        bits = len(keys).bit_length()
        self._shift = 32 - bits
        self._starts = np.ones((1 << bits) + 1, np.uint32)
        self._starts[1:] += np.bincount(keys >> self._shift, minlength=1 << bits).cumsum(dtype=np.uint32)
        self._keys = np.concatenate([[0], keys, np.full(4, 2**32 - 1)]).astype(np.uint32)

    def look_up(self, keys: np.ndarray) -> np.ndarray:
        """The keys with a row in the place of each hash."""
        return _look_up(keys, self._keys, self._starts, self._shift)


@numba.njit(cache=True, nogil=True)
def _look_up(wanted: np.ndarray, keys: np.ndarray, starts: np.ndarray, shift: int) -> np.ndarray:
    found = np.empty(len(wanted), np.uint32)
    for index in range(len(wanted)):
        prefetch(starts, wanted[min(index + LOOKAHEAD, len(wanted) - 1)] >> shift)
        found[index] = starts[np.uint32(wanted[index] >> shift)]
    for index in range(len(wanted)):
        prefetch(keys, found[min(index + LOOKAHEAD, len(wanted) - 1)])
        key, row = wanted[index], found[index]
        # Three steps without a branch, which are nearly always enough.
        row = np.uint32(row + (keys[row] < key) + (keys[row + 1] < key) + (keys[row + 2] < key))
        while keys[row] < key:
            row = np.uint32(row + 1)
        found[index] = (row * (keys[row] == key)) << FAMILY_BITS | (key & FAMILY_MASK)
    return found

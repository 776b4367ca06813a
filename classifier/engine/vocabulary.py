"""The features that a model knows, and the way from a feature's key to its row: a perfect hash.

Keys fall into small buckets, and each bucket has a pilot, found by trial, that sends its keys to rows of their own.
"""

from typing import Any, NamedTuple

import numpy as np

from classifier.engine.families import FAMILY_BITS, FAMILY_MASK, NO_KEY
from classifier.engine.memory import prefetch
from lexicon.engine.jit import inner, kernel

KEYS_PER_BUCKET = 3
ROWS_PER_KEY = 1.25
PILOTS = 1 << 16
# Odd numbers. The first fails only on keys that were chosen to crowd one bucket.
SALTS = range(0x9E3779B1, 2**32, 0x1F3D5A)


class Vocabulary(NamedTuple):
    keys: np.ndarray  # [row]; NO_KEY in a spare row, and in row 0, which stands for every unknown feature
    pilots: np.ndarray  # [bucket]
    salt: int


def index_keys(keys: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
    """A vocabulary of these distinct keys, and the row of each."""
    for salt in SALTS:
        vocabulary = Vocabulary(
            np.full(int(len(keys) * ROWS_PER_KEY) + 8, NO_KEY, np.uint32),
            np.zeros(len(keys) // KEYS_PER_BUCKET + 1, np.uint16),
            salt,
        )
        buckets = _bucket(keys.astype(np.int64), salt, len(vocabulary.pilots))
        sizes = np.bincount(buckets)
        by_bucket = np.sort(buckets << 32 | keys) & 0xFFFFFFFF
        largest_first = np.argsort(sizes.astype(np.uint8), kind="stable")[::-1].copy()
        if _place(vocabulary, by_bucket, np.append(0, sizes.cumsum()), largest_first):
            return vocabulary, look_up(vocabulary, keys) >> FAMILY_BITS
    raise ValueError("The keys are not distinct.")


def _bucket(key: Any, salt: int, buckets: int) -> Any:
    return (key * salt & 0xFFFFFFFF) * buckets >> 32


_compiled_bucket = inner(_bucket)


@inner
def _row(key: Any, pilot: Any, rows: int) -> Any:
    digest = (key ^ pilot * 0x2545F491) * 0x56E8FEB86659FD93 >> 32 & 0xFFFFFFFF
    return np.uint32(1 + (digest * (rows - 1) >> 32))


@kernel
def _place(vocabulary: Vocabulary, by_bucket: np.ndarray, bounds: np.ndarray, order: np.ndarray) -> bool:
    """Find each bucket's pilot, or return False."""
    keys, pilots, _ = vocabulary
    is_taken = np.zeros(len(keys), np.bool_)
    for bucket in order:
        own_keys, pilot = by_bucket[bounds[bucket] : bounds[bucket + 1]], 0
        while not _take_rows(own_keys, pilot, is_taken):
            pilot += 1
            if pilot == PILOTS:
                return False
        pilots[bucket] = pilot
        for key in own_keys:
            keys[_row(key, pilot, len(keys))] = key
    return True


@inner
def _take_rows(keys: np.ndarray, pilot: int, is_taken: np.ndarray) -> bool:
    """Take a row for every key, or for none."""
    for index in range(len(keys)):
        row = _row(keys[index], pilot, len(is_taken))
        if is_taken[row]:
            for earlier in range(index):
                is_taken[_row(keys[earlier], pilot, len(is_taken))] = False
            return False
        is_taken[row] = True
    return True


@kernel
def look_up(vocabulary: Vocabulary, wanted: np.ndarray) -> np.ndarray:
    """The keys with a row in the place of each hash."""
    found = np.empty(len(wanted), np.uint32)
    guess_rows(vocabulary, wanted, found)
    confirm_rows(vocabulary, wanted, found)
    return found


@inner
def guess_rows(vocabulary: Vocabulary, wanted: np.ndarray, rows: np.ndarray) -> None:
    """The row that each key has if it is known. The rows start to load meanwhile."""
    keys, pilots, salt = vocabulary
    for index in range(len(wanted)):
        key = np.int64(wanted[index])
        rows[index] = row = _row(key, np.int64(pilots[np.uint32(_compiled_bucket(key, salt, len(pilots)))]), len(keys))
        prefetch(keys, row)


@inner
def confirm_rows(vocabulary: Vocabulary, wanted: np.ndarray, rows: np.ndarray) -> None:
    """Turn the guessed rows into what `look_up` returns."""
    keys = vocabulary.keys
    for index in range(len(wanted)):
        key, row = wanted[index], rows[index]
        rows[index] = (row * (keys[row] == key)) << FAMILY_BITS | (key & FAMILY_MASK)

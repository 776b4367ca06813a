"""The samples' features as one sparse matrix over a vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.engine.families import FAMILY_BITS, FAMILY_MASK
from classifier.engine.features import Features, extract
from classifier.engine.parameters import Spelling
from classifier.engine.vocabulary import index_keys, look_up
from lexicon.engine.jit import kernel

MAX_FEATURES = 600_000  # more gain no accuracy on 146,000 messages, and slow everything down
MAX_FAVOURED_KEYS = 1_000_000
KEYS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Corpus:
    keys: np.ndarray  # the vocabulary
    features: Features  # looked up in it: row i is the i-th key, from 1

    def count(self, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each feature, the total weight of those of the samples that have it."""
        counts = np.zeros(len(self.keys) + 1, np.float32)
        _count(self.features.keys, self.features.bounds, samples, weights, counts)
        return counts[1:]

    def select(self, samples: np.ndarray) -> Features:
        keys, bounds, shapes = self.features
        selected_bounds = np.concatenate([[0], np.diff(bounds)[samples].cumsum()])
        return Features(_gather(keys, bounds, samples, selected_bounds[-1]), selected_bounds, shapes[samples])


def read_corpus(texts: Sequence[str], spelling: Spelling, min_count: int, favoured: np.ndarray) -> Corpus:
    """Keep the commonest features that `min_count` texts have, and all those of the last `favoured` texts."""
    keys, bounds, shapes = _extract_all(texts, spelling)
    everything = Corpus(np.empty(0, np.uint32), Features(keys, bounds, shapes))
    known = np.union1d(_commonest(keys, min_count), everything.select(favoured).keys[-MAX_FAVOURED_KEYS:])
    vocabulary, rows = index_keys(known)
    numbers = np.zeros(len(vocabulary.keys), np.uint32)
    numbers[rows] = np.arange(1, len(known) + 1)
    for start in range(0, len(keys), KEYS_AT_ONCE):
        part = keys[start : start + KEYS_AT_ONCE]
        part[:] = numbers.take(look_up(vocabulary, part) >> FAMILY_BITS) << FAMILY_BITS | part & FAMILY_MASK
    return Corpus(known, everything.features)


def _extract_all(texts: Sequence[str], spelling: Spelling) -> Features:
    parts = [(part.keys.copy(), np.diff(part.bounds), part.shapes) for part in extract(texts, spelling)]
    keys, sizes, shapes = map(np.concatenate, zip(*parts, strict=True))
    return Features(keys, np.concatenate([[0], sizes.cumsum()]), shapes)


def _commonest(keys: np.ndarray, min_count: int) -> np.ndarray:
    keys = np.sort(keys)
    is_first = np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]
    while True:
        last = max(0, len(keys) - min_count + 1)
        common = keys[:last][is_first[:last] & (keys[:last] == keys[min_count - 1 :])]
        if len(common) <= MAX_FEATURES:
            return common
        min_count += (min_count + 2) // 3


@kernel
def _count(keys: np.ndarray, bounds: np.ndarray, samples: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    for sample in samples:
        for key in keys[bounds[sample] : bounds[sample + 1]]:
            counts[np.uint32(key >> FAMILY_BITS)] += weights[sample]


@kernel
def _gather(keys: np.ndarray, bounds: np.ndarray, samples: np.ndarray, total: int) -> np.ndarray:
    gathered = np.empty(total, np.uint32)
    size = 0
    for sample in samples:
        for key in keys[bounds[sample] : bounds[sample + 1]]:
            gathered[size] = key
            size += 1
    return gathered

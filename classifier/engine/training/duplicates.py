"""Groups near-duplicate texts, so that a model is never tested on a copy of what it learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.engine.alphabet import SPACE, alphabet
from lexicon.engine.folding import code_points
from lexicon.engine.jit import kernel

BANDS = 10
HASHES_PER_BAND = 3
MIN_SIMILARITY = 0.5
# Two groups merge only if their first texts are this alike too, or chains of small steps would join a whole corpus.
MIN_SIMILARITY_OF_GROUPS = 0.25
TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True, slots=True)
class Grouping:
    fingerprints: np.ndarray  # uint64; equal for texts that have the same letters and digits once folded
    groups: np.ndarray  # the lowest fingerprint in each text's group


def group_texts(texts: Sequence[str]) -> Grouping:
    """Group by MinHash over short runs of folded letters or digits. The order of the texts does not matter."""
    letters = alphabet()
    seeds = np.random.RandomState(0).randint(0, 2**32, BANDS * HASHES_PER_BAND, dtype=np.uint32) | 1
    fingerprints = np.empty(len(texts), np.uint64)
    signatures = np.full((len(texts), len(seeds)), 2**32 - 1, np.uint32)
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        _sign(*code_points(texts[part]), letters.fold, letters.kind, seeds, fingerprints[part], signatures[part])

    distinct, first, which = np.unique(fingerprints, return_index=True, return_inverse=True)
    signatures = signatures[first]
    parents = np.arange(len(distinct))
    for band in np.split(signatures, BANDS, axis=1):
        buckets = band @ seeds[:HASHES_PER_BAND].astype(np.uint64)
        order = np.argsort(buckets, kind="stable")
        shared = np.flatnonzero(buckets[order[1:]] == buckets[order[:-1]])
        _merge(order[shared], order[shared + 1], signatures, parents)
    return Grouping(fingerprints, distinct[parents[which]])


@kernel
def _merge(lefts: np.ndarray, rights: np.ndarray, signatures: np.ndarray, parents: np.ndarray) -> None:
    """Join the groups of the pairs that are alike, and leave each text pointing at the first of its group."""

    def root(text: int) -> int:
        while parents[text] != text:
            parents[text] = parents[parents[text]]
            text = parents[text]
        return text

    def similarity(left: int, right: int) -> float:
        agreed = 0
        for index in range(signatures.shape[1]):
            agreed += signatures[left, index] == signatures[right, index]
        return agreed / signatures.shape[1]

    for pair in range(len(lefts)):
        if similarity(lefts[pair], rights[pair]) >= MIN_SIMILARITY:
            left, right = root(lefts[pair]), root(rights[pair])
            if similarity(left, right) >= MIN_SIMILARITY_OF_GROUPS:
                parents[max(left, right)] = min(left, right)
    for text in range(len(parents)):
        parents[text] = parents[parents[text]]


@kernel
def _sign(
    codes: np.ndarray,
    bounds: np.ndarray,
    fold: np.ndarray,
    kind: np.ndarray,
    seeds: np.ndarray,
    fingerprints: np.ndarray,
    signatures: np.ndarray,
) -> None:
    for text in range(len(bounds) - 1):
        text_codes = codes[bounds[text] : bounds[text + 1]]
        signature = signatures[text]
        has_letters = False
        for code in text_codes:
            has_letters |= kind[fold[code]] < SPACE
        whole = window = np.uint64(0)
        for code in text_codes:
            if has_letters and kind[fold[code]] >= SPACE:  # a text of symbols alone is known by its symbols
                continue
            whole = (whole + np.uint64(fold[code])) * np.uint64(0x9E3779B97F4A7C15)
            whole ^= whole >> np.uint64(32)
            # The window's 63 bits hold three Han characters, or nine Latin letters, which say about as much.
            bits = 7 if fold[code] < 128 else 21
            window = (window << np.uint64(bits + 1) >> np.uint64(1)) | np.uint64(fold[code])
            shingle = np.uint32(window * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(32))
            for index in range(len(seeds)):
                signature[index] = min(signature[index], np.uint32(shingle * seeds[index]))
        fingerprints[text] = whole

"""Sorts texts into waves as they arrive. Each is like its wave's first text, so no chain of small steps forms."""

import re
import zlib
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from lexicon.engine.detectors import Detection, detect_many
from lexicon.engine.folding import fold_text, syllable_names, syllable_table

MAX_LENGTH = 10_000  # characters compared
MIN_SIMILARITY = 0.4
MIN_PAIRS = 6  # a shorter text turns on one word, so it joins only its equals
KEYS = 12  # each of two MinHashes, so texts that are half alike share one 97 times in 100
WORD = re.compile(r"[a-z]+|[^\W\d_]")
_SEEDS = np.random.RandomState(0).randint(0, 2**32, (2 * KEYS, 1), dtype=np.uint32) | 1

Outline = frozenset[int]


def outlines(texts: Sequence[str]) -> list[Outline]:
    """Each text as its pairs of neighbouring sounds or words, less its noise, numbers, links and handles."""
    heads = [text[:MAX_LENGTH] for text in texts]
    return [_outline(text, found) for text, found in zip(heads, detect_many(heads), strict=True)]


def similarity(left: Outline, right: Outline) -> float:
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared)


def keys_of(outline: Outline, scene: str) -> list[int]:
    """Signed 64-bit numbers, of which like outlines in the same scene probably share one."""
    hashes = np.fromiter(outline, np.uint32, len(outline)) ^ np.uint32(zlib.crc32(scene.encode()))
    # The seeds are odd, so each product is a permutation of the hashes.
    return (hashes * _SEEDS).min(axis=1).astype("<u4").view("<i8").tolist()


def join_wave[Wave: Hashable](
    own: Wave, outline: Outline, keys: Sequence[int], firsts: dict[int, tuple[Wave, Outline]]
) -> Wave:
    """The wave whose first text is most like this one. If none is, the text starts `own` and enters `firsts`."""
    near = dict(firsts[key] for key in keys if key in firsts)
    likeness = {wave: similarity(outline, first) for wave, first in near.items()}
    if likeness and max(likeness.values()) >= MIN_SIMILARITY:
        return max(likeness, key=likeness.__getitem__)
    firsts.update(dict.fromkeys(keys, (own, outline)))
    return own


def _outline(text: str, addresses: list[Detection]) -> Outline:
    prose = text
    for found in addresses:
        prose = prose[: found.start] + " " * (found.end - found.start) + prose[found.end :]
    sounds = map(_sound, WORD.findall(fold_text(prose)))
    pairs = frozenset(_hash(f"{first} {second}") for first, second in pairwise(sounds))
    return pairs if len(pairs) >= MIN_PAIRS else frozenset([_hash(fold_text(text))])


def _sound(word: str) -> str:
    return word if word.isascii() else _reading(word)


@cache
def _reading(character: str) -> str:
    return syllable_names()[syllable_table()[ord(character)]] or character


def _hash(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))

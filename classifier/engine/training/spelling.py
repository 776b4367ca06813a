"""Learns from the samples which characters go together, and what each odd one may stand for."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from classifier.engine.alphabet import HAN, alphabet
from classifier.engine.parameters import Spelling
from classifier.engine.restoration import FIRST_RESTORED, PLAUSIBLE
from lexicon.engine.folding import code_points
from lexicon.engine.tables.disguises import COMMON_COUNT, Disguises

RESTORED_POINTS = 0x20000
MAX_CHARACTERS = 3000
MIN_COUNT = 3
MAX_OPTIONS = 8
USUAL_PAIR_COUNT = 4
MIN_TEXT = 10_000  # Han characters; fewer say too little of what fits
MAX_TEXT = 10_000_000
QUARTERS = 4
EXTRA_COST = 0.5  # nats, on top of the matcher's


def fit_spelling(texts: Sequence[str]) -> Spelling:
    stride = 1 + sum(map(len, texts)) // MAX_TEXT
    letters = alphabet()
    chars = letters.fold[code_points([f"{text}\n" for text in texts[::stride]])[0]]
    chars[chars >= RESTORED_POINTS] = 0
    han = int((letters.kind[chars] == HAN).sum())
    points = RESTORED_POINTS if han >= MIN_TEXT else 0

    counts = np.bincount(chars, minlength=points)[:points]
    counts[:FIRST_RESTORED] = 0
    common = np.argsort(-counts, kind="stable")[:MAX_CHARACTERS]
    common = common[counts[common] >= MIN_COUNT]
    numbers = np.zeros(RESTORED_POINTS, np.uint16)
    numbers[common] = np.arange(1, len(common) + 1)
    shares = np.append(1, counts[common]) / max(1, han)
    surprisals = (-QUARTERS * np.log(shares)).clip(0).astype(np.uint8)
    affinities = _affinities(numbers[chars], shares, han)
    numbers = numbers[:points]
    characters = np.append(0, common).astype(np.uint32)
    return Spelling(characters, numbers, surprisals, affinities, _options(numbers, surprisals), *_splits(numbers))


def _affinities(ids: np.ndarray, shares: np.ndarray, total: int) -> np.ndarray:
    """How much likelier each pair is than one that was never seen. A pair seen once may be the text's own disguise."""
    pairs, counts = np.unique(
        (ids[:-1].astype(np.uint32) << 16 | ids[1:])[(ids[:-1] > 0) & (ids[1:] > 0)], return_counts=True
    )
    first, second = pairs >> 16, pairs & 0xFFFF
    affinities = np.zeros((len(shares), len(shares)), np.uint8)
    expected = total * shares[first] * shares[second]
    affinity = QUARTERS * np.log1p(2 * (counts - 1.5).clip(0) / expected)
    affinities[first, second] = np.maximum(affinity, PLAUSIBLE * (counts >= USUAL_PAIR_COUNT))
    return affinities


def _options(numbers: np.ndarray, surprisals: np.ndarray) -> np.ndarray:
    """For each written character, the likeliest few that it may stand for."""
    options = np.zeros((len(numbers), MAX_OPTIONS, 2), np.uint16)
    if len(numbers):
        swaps, _ = _disguises()
        written, meant, cost = swaps[numbers[swaps[:, 1]] > 0].T
        rows = np.column_stack([written, numbers[meant], cost])
        rows = rows[np.lexsort((cost + surprisals[numbers[meant]], written))]
        ranks = np.arange(len(rows)) - rows[:, 0].searchsorted(rows[:, 0])
        rows, ranks = rows[ranks < MAX_OPTIONS], ranks[ranks < MAX_OPTIONS]
        options[rows[:, 0], ranks] = rows[:, 1:]
    return options


def _splits(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    splits = _disguises()[1] if len(numbers) else np.empty((0, 4), np.int64)
    splits = splits[numbers[splits[:, 3]] > 0]
    starts = splits[:, 0].searchsorted(np.arange(len(numbers) + 1))
    return starts.astype(np.uint32), np.column_stack([splits[:, 1:3], numbers[splits[:, 3]]]).astype(np.uint32)


@cache
def _disguises() -> tuple[np.ndarray, np.ndarray]:
    """The matcher's disguises of everyday characters, as sorted rows of code points.

    A swap is (written, meant, cost), and a split is (first part, second part, third part or 0, whole).
    """
    # The first level of GB 2312 is the 3,755 characters in everyday use; its last row is five short.
    everyday = bytes(byte for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF) for byte in (row, cell))
    characters = everyday[:-10].decode("gb2312")
    disguises = Disguises(dict.fromkeys(characters, COMMON_COUNT))
    by_sound = defaultdict(list)
    for character in characters:
        by_sound[disguises.sounds[character][0]].append(character)

    swaps, splits = [], set()
    for written, syllable, character, cost, kind in disguises.readings():
        points = [ord(part) for part in disguises.fold(written)]
        if kind == "split":
            splits.add((*[*points, 0][:3], ord(character)))
        elif len(points) == 1 and FIRST_RESTORED < points[0] < RESTORED_POINTS:
            quarters = QUARTERS * (cost + EXTRA_COST)
            swaps += [(points[0], ord(meant), quarters) for meant in character or by_sound[syllable]]
    rows = np.array(swaps).clip(0).astype(np.int64)
    rows = rows[np.argsort(rows[:, 2], kind="stable")]
    rows = rows[np.unique(rows[:, 0] << 21 | rows[:, 1], return_index=True)[1]]  # the cheapest route for each swap
    return rows[rows[:, 0] != rows[:, 1]], np.array(sorted(splits))

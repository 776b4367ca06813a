"""The strings that recur in spam, and every place where they stand."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexicon.engine.folding import syllable_table
from lexicon.engine.mining.corpus import BREAK, FIRST_LATIN, NUMBER, Corpus

LONGEST = 6  # units
# A string recurs if it is in two spam samples, and in one of every so many.
RAREST = 5000
MOST_STRINGS = 30_000
# A string that has the same neighbour this often is a piece of something longer.
FRAGMENT_SHARE = 0.85


@dataclass(frozen=True)
class Strings:
    """Strings, and their occurrences: string `string[i]` stands at unit `start[i]`. Both are sorted, in that order."""

    corpus: Corpus
    length: np.ndarray
    cohesion: np.ndarray  # pointwise mutual information at the weakest joint
    string: np.ndarray
    start: np.ndarray

    def __len__(self) -> int:
        return len(self.length)

    @cached_property
    def end(self) -> np.ndarray:
        return self.start + self.length[self.string]

    @cached_property
    def text(self) -> np.ndarray:
        return self.corpus.text_of[self.start]

    @cached_property
    def in_spam(self) -> np.ndarray:
        return self.corpus.is_spam[self.text]

    @cached_property
    def bounds(self) -> np.ndarray:
        """String i's occurrences are `bounds[i]:bounds[i + 1]`."""
        return np.searchsorted(self.string, np.arange(len(self) + 1))

    @cached_property
    def units(self) -> list[list[int]]:
        firsts = self.start[self.bounds[:-1]]
        return [self.corpus.units[at : at + n].tolist() for at, n in zip(firsts, self.length, strict=True)]

    @cached_property
    def words(self) -> list[str]:
        return [self.corpus.spell(units) for units in self.units]

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each string's sum of a value given for every occurrence."""
        return np.bincount(self.string, values, len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(values) / np.diff(self.bounds)

    def count_texts(self, wanted: np.ndarray) -> np.ndarray:
        """How many of the wanted texts hold each string."""
        is_first = (np.diff(self.string, prepend=-1) != 0) | (np.diff(self.text, prepend=-1) != 0)
        return self.total(is_first & wanted[self.text])

    def neighbours(self, side: str) -> np.ndarray:
        """The unit on the "left" or "right" of each occurrence."""
        return self.corpus.units[self.start - 1 if side == "left" else self.end]

    def tally(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct pairs of a string and one of its occurrences' values (under 2³²), and the count of each."""
        pairs, counts = np.unique(self.string.astype(np.int64) << 32 | values, return_counts=True)
        return pairs >> 32, pairs & 0xFFFFFFFF, counts

    def commonest_neighbour_share(self, side: str) -> np.ndarray:
        """Neighbours are compared by sound, because spam respells them: 炸金 is still followed by 花 in 炸金婲."""
        units = self.neighbours(side)
        syllables = syllable_table().take(units, mode="clip").astype(np.int32)
        string, sound, counts = self.tally(np.where(syllables > 0, NUMBER + syllables, units))
        # A word may announce a number, as 热线 does; but what always follows one, as 折起 does, is its tail.
        binds = sound > (BREAK if side == "left" else NUMBER)
        commonest = np.zeros(len(self), np.int64)
        np.maximum.at(commonest, string, counts * binds)
        return commonest / np.diff(self.bounds)

    def select(self, wanted: np.ndarray) -> Self:
        kept = wanted[self.string]
        renumbered = (np.cumsum(wanted, dtype=np.int32) - 1)[self.string[kept]]
        return type(self)(self.corpus, self.length[wanted], self.cohesion[wanted], renumbered, self.start[kept])


def recurring_strings(corpus: Corpus) -> Strings:
    """The commonest strings that lean towards spam and are not fragments."""
    units = corpus.units
    in_spam = corpus.is_spam[corpus.text_of]
    fewest = max(2, int(corpus.is_spam.sum()) // RAREST)
    # ids[n - 1][p] numbers the string of n units at p, or is -1 if that is rare in spam.
    ids: list[np.ndarray] = []
    counts: list[np.ndarray] = []
    levels = []
    for length in range(1, LONGEST + 1):
        # A string recurs only if it does so without its first unit, and without its last.
        start = np.flatnonzero((ids[-1][:-1] >= 0) & (ids[-1][1:] >= 0) if ids else units > NUMBER)
        keys = ids[-1][start].astype(np.int64) << 32 | units[start + length - 1] if ids else units[start]
        string, start = _number_recurring(keys, start, in_spam[start], fewest)
        ids.append(np.full(len(units), -1, np.int32))
        ids[-1][start] = string
        counts.append(np.bincount(string))

        first = start[np.diff(string, prepend=-1) != 0]
        cohesion = _cohesion(first, ids, counts) + np.log(len(units))
        level = Strings(corpus, np.full(len(first), length, np.int32), cohesion, string, start)
        # One character is too little for an entry, but one Latin word is enough.
        levels.append(_plausible(level if length > 1 else level.select(units[first] >= FIRST_LATIN), fewest))
    return _commonest(levels)


def _number_recurring(
    keys: np.ndarray, start: np.ndarray, in_spam: np.ndarray, fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys that recur in spam, numbered from 0, and their starts, sorted by both."""
    distinct, counts = np.unique(keys[in_spam], return_counts=True)
    recurring = np.append(distinct[counts >= fewest], np.iinfo(keys.dtype).max)
    number = np.searchsorted(recurring, keys)
    found = recurring[number] == keys
    pairs = np.sort(number[found] << 32 | start[found])
    return (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)


def _cohesion(first: np.ndarray, ids: list[np.ndarray], counts: list[np.ndarray]) -> np.ndarray:
    def log_count(start: np.ndarray, length: int) -> np.ndarray:
        return np.log(counts[length - 1][ids[length - 1][start]])

    length = len(ids)
    if length == 1:
        return np.full(len(first), np.nan)
    parts = [log_count(first, cut) + log_count(first + cut, length - cut) for cut in range(1, length)]
    return log_count(first, length) - np.max(parts, axis=0)


def _plausible(strings: Strings, fewest: int) -> Strings:
    is_spam = strings.corpus.is_spam
    spam, ham = strings.count_texts(is_spam), strings.count_texts(~is_spam)
    strings = strings.select((spam >= fewest) & (spam >= min(0.5, 4 * is_spam.mean()) * (spam + ham)))
    shares = np.maximum(strings.commonest_neighbour_share("left"), strings.commonest_neighbour_share("right"))
    return strings.select(shares < FRAGMENT_SHARE)


def _commonest(levels: list[Strings]) -> Strings:
    offsets = np.cumsum([0, *map(len, levels[:-1])], dtype=np.int32)
    strings = Strings(
        levels[0].corpus,
        np.concatenate([level.length for level in levels]),
        np.concatenate([level.cohesion for level in levels]),
        np.concatenate([level.string + offset for level, offset in zip(levels, offsets, strict=True)]),
        np.concatenate([level.start for level in levels]),
    )
    wanted = np.zeros(len(strings), bool)
    wanted[np.argsort(-strings.total(strings.in_spam), kind="stable")[:MOST_STRINGS]] = True
    return strings.select(wanted)

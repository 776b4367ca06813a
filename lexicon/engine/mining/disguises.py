"""Whether a mined string is a listed word in a disguise that the matcher misses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexicon.engine.folding import decode, encode, fold_table
from lexicon.engine.mining.corpus import NUMBER, Corpus
from lexicon.engine.mining.spelling import pieces_of, sound_of
from lexicon.engine.mining.strings import Strings
from lexicon.engine.mining.usage import Marks
from lexicon.engine.mining.wordhood import Dictionary
from lexicon.engine.tables.shapes import Shapes

# An allusion fills this many different slots that one listed word fills, and they are this share of all its slots.
FEWEST_SLOTS = 3
SLOT_SHARE = 0.3

Slot = tuple[int, ...]  # the two units on each side of a word


class Disguise(NamedTuple):
    term: int
    reason: str


class DisguiseFinder:
    def __init__(self, strings: Strings, marks: Marks, listed_words: Sequence[str], dictionary: Dictionary) -> None:
        self._strings = strings
        self._dictionary = dictionary
        self._listed = [pieces_of(word) for word in listed_words]
        self._terms_by_first_sound: dict[str, list[int]] = defaultdict(list)
        for term, pieces in enumerate(self._listed):
            if len(pieces) > 1:
                self._terms_by_first_sound[sound_of(pieces[0])].append(term)
        self._resembled: dict[str, set[str]] = defaultdict(set)
        shapes = Shapes(lambda text: decode(fold_table()[encode(text)]), set("".join(listed_words)))
        for written, meant, _ in shapes.resemblances():
            if not (written.isnumeric() and meant.isnumeric()):  # 买二送一 is another offer, not a disguise
                self._resembled[written].add(meant)
        self._terms_by_slot: dict[Slot, set[int]] = defaultdict(set)
        for term, slot in zip(marks.term.tolist(), _slots(strings.corpus, marks.start, marks.end), strict=True):
            self._terms_by_slot[slot].add(term)

    def find(self, string: int) -> Disguise | None:
        strings = self._strings
        word = strings.words[string]
        own = slice(strings.bounds[string], strings.bounds[string + 1])
        slots = set(_slots(strings.corpus, strings.start[own], strings.end[own])) - {()}
        shared = Counter(sorted(term for slot in slots for term in self._terms_by_slot.get(slot, ())))

        pieces = pieces_of(word)
        for disguise in self._respellings(pieces):
            if shared[disguise.term] or not self._may_be_chance(pieces, self._listed[disguise.term]):
                return disguise
        for term, count in shared.most_common(1):
            if count >= max(FEWEST_SLOTS, SLOT_SHARE * len(slots)):
                return Disguise(term, "stands_for")
        return None

    def _respellings(self, pieces: list[str]) -> Iterator[Disguise]:
        """The listed words that these pieces spell by sound, and then those that take a likeness of shape too."""
        sounds = [sound_of(piece) for piece in pieces]
        for term in self._terms_by_first_sound[sounds[0]]:
            if [sound_of(piece) for piece in self._listed[term]] == sounds:
                yield Disguise(term, "sounds_like")
        for first_sound in sorted({sound_of(first) for first in (pieces[0], *self._resembled[pieces[0]])}):
            for term in self._terms_by_first_sound[first_sound]:
                if len(self._listed[term]) == len(pieces) and all(
                    map(self._may_stand_for, pieces, self._listed[term], strict=True)
                ):
                    yield Disguise(term, "looks_like")

    def _may_be_chance(self, pieces: list[str], listed: list[str]) -> bool:
        """Ordinary words, and pairs of syllables, are often alike by chance: 师傅 and 私服, 打码 and 大麻."""
        if self._dictionary.frequency("".join(pieces)):
            return True
        pairs = zip(pieces, listed, strict=True)
        return len(pieces) == 2 and not any(meant in (written, *self._resembled[written]) for written, meant in pairs)

    def _may_stand_for(self, written: str, meant: str) -> bool:
        return sound_of(written) == sound_of(meant) or meant in self._resembled[written]


def _slots(corpus: Corpus, start: np.ndarray, end: np.ndarray) -> list[Slot]:
    """The slot of each span, or () where too little of it is words to say anything."""
    around = corpus.units.take(np.column_stack([start - 2, start - 1, end, end + 1]), mode="clip")
    return [tuple(row) if sum(unit > NUMBER for unit in row) >= 3 else () for row in around.tolist()]

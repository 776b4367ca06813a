"""The samples as one array of units. A unit is a Han character or a whole Latin word, so no word is ever cut."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from lexicon.engine.detectors import detect_many
from lexicon.engine.folding import CODE_POINTS, code_points, decode, fold_table
from lexicon.engine.mining.hits import CHUNK, Hits

# A Han character's unit is its code point. Latin words are numbered from FIRST_LATIN.
BREAK = 0
NUMBER = 1
FIRST_LATIN = CODE_POINTS

# Figures, and the rows of x that stand for figures in anonymised text.
FIGURES = re.compile("[0-9x]+|[0-9][0-9o]+")


class Corpus:
    """`units` begins with a BREAK and has one after each text, so every word has two neighbours."""

    def __init__(self, texts: Sequence[str], is_spam: np.ndarray) -> None:
        self.is_spam = is_spam
        self._latin_units: dict[str, int] = {}
        self._text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        units, origins = [np.array([BREAK], np.int32)], [np.array([-1])]
        for first in range(0, len(texts), CHUNK):
            chunk_units, chunk_origins = self._cut(texts[first : first + CHUNK])
            units.append(chunk_units)
            origins.append(chunk_origins + self._text_starts[first])
        self.units = np.concatenate(units)
        self._origins = np.concatenate(origins)
        self._latin_words = list(self._latin_units)
        first_units = np.searchsorted(self._origins, self._text_starts)
        first_units[0] = 0
        self.lengths = np.diff(first_units)
        self.text_of = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths)

    def spell(self, units: Iterable[int]) -> str:
        """The text of a run of units. A break or a number is spelled as a full stop."""
        spelled, after_latin = "", False
        for unit in units:
            if unit >= FIRST_LATIN:
                spelled += " " * after_latin + self._latin_words[unit - FIRST_LATIN]
            else:
                spelled += chr(unit) if unit > NUMBER else "."
            after_latin = unit >= FIRST_LATIN
        return spelled

    def unit_spans(self, hits: Hits) -> tuple[np.ndarray, np.ndarray]:
        offsets = self._text_starts[hits.text]
        return np.searchsorted(self._origins, offsets + hits.start), np.searchsorted(self._origins, offsets + hits.end)

    def _cut(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The units of these texts, and where each starts."""
        points, bounds = code_points([text + "\n" for text in texts])
        points = fold_table()[points]
        # The pieces of a link are not words.
        for start, links in zip(bounds.tolist(), detect_many(texts, ["link"]), strict=False):
            for link in links:
                points[start + link.start : start + link.end] = ord("0")
        origins = np.flatnonzero(points)
        points = points[origins]

        is_han = ((points >= 0x3400) & (points < 0xA000)) | ((points >= 0x20000) & (points < 0x323B0))
        is_latin = ((points >= ord("a")) & (points <= ord("z"))) | ((points >= ord("0")) & (points <= ord("9")))
        between_latin = np.roll(is_latin, 1) & np.roll(is_latin, -1)
        is_latin |= between_latin & (points == ord("'"))
        starts_word = is_latin & ~np.roll(is_latin, 1)

        units = np.where(is_han, points, BREAK).astype(np.int32)
        words = decode(np.where(is_latin, points, ord(" "))).split()
        units[starts_word] = [self._latin_unit(word) for word in words]
        kept = starts_word | ~(is_latin | (between_latin & (points == ord(" "))))
        return units[kept], origins[kept]

    def _latin_unit(self, word: str) -> int:
        if FIGURES.fullmatch(word):
            return NUMBER
        return self._latin_units.setdefault(word, FIRST_LATIN + len(self._latin_units))

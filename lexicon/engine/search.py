"""Finds spellings in texts: Aho-Corasick for those written as listed, and a walk of a trie for the disguised."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import ahocorasick
import numpy as np

from lexicon.engine.cache import load_tables
from lexicon.engine.folding import code_points
from lexicon.engine.jit import unchecked
from lexicon.engine.kernels.layout import MATCH, Language
from lexicon.engine.kernels.literal import build_prefixes, find_stretches
from lexicon.engine.kernels.scan import described, scan
from lexicon.engine.targets import build_targets

# The scan needs a few hundred bytes a character, so a long text is scanned in windows.
WINDOW, OVERLAP = 65_536, 8_192
LONGEST_WINDOW = WINDOW + 2 * OVERLAP

NO_LITERALS, NO_MATCHES = np.zeros((0, 2), np.int64), np.zeros(0, MATCH)

_scan = unchecked(scan)


class Search:
    """Looks for distinct folded `spellings`, and for disguises of those whose indexes are `disguisable`.

    The first `listed_count` stand for listed words. The rest matter only in a text that has one of those.
    """

    def __init__(self, spellings: Sequence[str], disguisable: Sequence[int], listed_count: int) -> None:
        self._listed_count = listed_count
        tables = load_tables("language")
        self._language = Language(*(tables[name] for name in Language._fields))
        self._targets = build_targets(spellings, disguisable)
        self._prefixes = build_prefixes(*code_points(spellings))
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for index, spelling in enumerate(spellings):
            self._automaton.add_word(spelling.encode().decode("latin-1"), index)
        self._automaton.make_automaton()
        self.matches(spellings[:1])  # loads the compiled code now, and not when the first message comes

    def matches(self, texts: Sequence[str], near_miss: float = 0.0) -> np.ndarray:
        """`layout.MATCH` rows in the order of the texts."""
        points, bounds = code_points(texts)
        if len(points) > LONGEST_WINDOW and max(map(len, texts)) > LONGEST_WINDOW:
            return np.concatenate(list(self._matches_by_window(texts, near_miss)))
        language = self._language
        stretches = find_stretches(points, bounds, language.fold, language.ligatures, self._prefixes, near_miss > 0)
        literals = NO_LITERALS
        if len(stretches):
            finds = self._automaton.iter(stretches["value"].tobytes().decode("latin-1"))
            literals = np.fromiter(chain.from_iterable(finds), np.int64).reshape(-1, 2)
        if not (len(literals) or len(self._targets.endings)):
            return NO_MATCHES
        return _scan(points, bounds, stretches, literals, language, self._targets, self._listed_count, near_miss)

    def _matches_by_window(self, texts: Sequence[str], near_miss: float) -> Iterator[np.ndarray]:
        for index, text in enumerate(texts):
            for start in range(0, len(text), WINDOW):
                offset = max(start - OVERLAP, 0)
                matches = self.matches([text[offset : start + WINDOW + OVERLAP]], near_miss)
                matches["text"] = index
                matches["start"] += offset
                matches["end"] += offset
                yield matches[(start <= matches["start"]) & (matches["start"] < start + WINDOW)]

    def segment(self, text: str) -> list[tuple[int, int]]:
        """The spans of the likeliest words of a text."""
        units, origins = described(*code_points([text]), self._language)
        cuts = [0]
        while (position := cuts[-1]) < len(origins):
            longest = units["longest_word"][position]
            totals = units["word_surprisals"][position, :longest] + units["onward"][position + 1 :][:longest]
            cuts.append(position + 1 + int(totals.argmin()))
        return list(pairwise([*origins[cuts[:-1]].tolist(), len(text)]))

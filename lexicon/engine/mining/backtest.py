"""What a shortlist of words would do to the samples, by the real matcher, and which of them repeat each other."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lexicon.engine import Term
from lexicon.engine.mining.hits import find_hits
from lexicon.engine.mining.samples import Samples
from lexicon.engine.mining.spelling import pieces_of

# A word repeats better ones if this share of its hits overlaps theirs.
OVERLAP_SHARE = 0.5


class Backtest:
    def __init__(self, terms: Sequence[Term], allow: Sequence[str], texts: Sequence[str]) -> None:
        self._words = [term.word for term in terms]
        hits = find_hits(terms, allow, texts)
        text_starts = np.cumsum([0, *map(len, texts)])
        order = np.argsort(hits.term, kind="stable")
        self._bounds = np.searchsorted(hits.term[order], np.arange(len(terms) + 1))
        self._text = hits.text[order]
        self._start = text_starts[self._text] + hits.start[order]
        self._length = (hits.end - hits.start)[order]
        self._characters = int(text_starts[-1])

    def texts_hit(self, word: int) -> np.ndarray:
        return np.unique(self._text[self._bounds[word] : self._bounds[word + 1]])

    def texts_hit_by_any(self, words: Iterable[int]) -> np.ndarray:
        return np.unique(np.concatenate([np.empty(0, np.int64), *map(self.texts_hit, words)]))

    def counts(self, samples: Samples) -> np.ndarray:
        """Three rows: the distinct spam that each word hits, how much of it the lexicon misses, and the ham."""
        kinds = samples.distinct & np.array([samples.is_spam, samples.is_spam & ~samples.caught, ~samples.is_spam])
        return np.column_stack([kinds[:, self.texts_hit(word)].sum(axis=1) for word in range(len(self._words))])

    def without_repeats(self, best_first: Iterable[int]) -> Iterator[int]:
        """The words that hit something, and do not contain, lie within or mostly overlap better words."""
        covered = np.zeros(self._characters, bool)
        taken: list[str] = []
        for word in best_first:
            own = slice(self._bounds[word], self._bounds[word + 1])
            lengths = self._length[own]
            spelled = f" {' '.join(pieces_of(self._words[word]))} "
            if not len(lengths) or any(better in spelled or spelled in better for better in taken):
                continue
            firsts = np.cumsum(lengths) - lengths
            characters = np.repeat(self._start[own] - firsts, lengths) + np.arange(lengths.sum())
            if np.logical_or.reduceat(covered[characters], firsts).mean() <= OVERLAP_SHARE:
                covered[characters] = True
                taken.append(spelled)
                yield word

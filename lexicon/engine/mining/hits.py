"""The matcher's hits on many texts, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicon.engine import Matcher, Term

CHUNK = 20_000  # texts whose hits are Python objects at one time


class Hits(NamedTuple):
    """One element for each hit, in the order of the texts."""

    text: np.ndarray
    term: np.ndarray
    start: np.ndarray
    end: np.ndarray


def find_hits(terms: Sequence[Term], allow: Sequence[str], texts: Sequence[str]) -> Hits:
    matcher = Matcher(terms, allow=allow)
    term_index = {term.word: index for index, term in enumerate(terms)}
    chunks = [np.empty((0, 4), np.int64)]
    for first in range(0, len(texts), CHUNK):
        found = enumerate(matcher.find_many(texts[first : first + CHUNK]), first)
        rows = [(text, term_index[hit.word], hit.start, hit.end) for text, hits in found for hit in hits]
        chunks.append(np.array(rows, np.int64).reshape(-1, 4))
    return Hits(*np.concatenate(chunks).T)

"""Many texts as one folded string, so that each pattern runs once."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from lexicon.engine.folding import decode, encode, fold_table

Found = tuple[int, int, str]  # a span of the folded string, and its plain form


class Batch:
    """`folded` has no invisible characters, and a NUL after each text, which no pattern crosses."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.starts = [0, *accumulate(len(text) + 1 for text in texts)]
        self._original = "\0".join([*texts, ""])
        points = fold_table()[encode(self._original)]
        kept = points != 0
        kept[np.array(self.starts[1:], np.intp) - 1] = True
        self._origins = np.flatnonzero(kept)
        self.folded = decode(points[kept])

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._origins.item(start), self._origins.item(end - 1) + 1

    def with_case(self, start: int, end: int) -> str:
        """A stretch of the folded string, with the capitals that it was written with."""
        origins = self._origins[start:end].tolist()
        return "".join(
            character.upper() if self._original[origin].isupper() else character
            for character, origin in zip(self.folded[start:end], origins, strict=True)
        )

"""Allowed phrases, and the `requires` and `unless` rules of an entry."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

from lexicon.engine.spellings import Meaning

# How many characters may lie between a hit and a word of its rules.
NEAR = 40


class Context:
    """Where one text has allowed phrases and rule words."""

    def __init__(
        self, phrases: Mapping[int, str], rule_words: Mapping[str, int], places: Iterable[tuple[int, int, int, bool]]
    ) -> None:
        """A place is a start, an end, a spelling's index, and whether the spelling is disguised there."""
        self._rule_words = rule_words
        self._spans: dict[int, list[tuple[int, int, bool]]] = defaultdict(list)
        self._allowed_starts: list[int] = []
        allowed = []
        for start, end, spelling, is_disguised in sorted(places):
            self._spans[spelling].append((start, end, is_disguised))
            if spelling in phrases and not is_disguised:
                self._allowed_starts.append(start)
                allowed.append((end, phrases[spelling]))
        self._farthest_allowed = list(accumulate(allowed, max))

    def objection(self, meaning: Meaning, start: int, end: int) -> tuple[str, str] | None:
        """The reason and detail for which a hit here is dropped, if it is."""
        if earlier := bisect_right(self._allowed_starts, start):
            allowed_end, phrase = self._farthest_allowed[earlier - 1]
            if allowed_end >= end:
                return "allowed", phrase
        for word in meaning.unless:
            if self._is_near(word, start, end, may_be_disguised=False):
                return "unless", word
        for word in meaning.requires:
            if self._is_near(word, start, end, may_be_disguised=True):
                return None
        return ("requires", ", ".join(meaning.requires)) if meaning.requires else None

    def _is_near(self, word: str, start: int, end: int, *, may_be_disguised: bool) -> bool:
        spans = self._spans.get(self._rule_words[word])
        if not spans:
            return False
        first = bisect_left(spans, start - NEAR, key=lambda span: span[1])
        last = bisect_right(spans, end + NEAR, key=lambda span: span[0])
        return any(
            (other_start < start or other_end > end) and (may_be_disguised or not is_disguised)
            for other_start, other_end, is_disguised in spans[first:last]
        )

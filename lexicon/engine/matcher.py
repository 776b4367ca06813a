"""Turns the spellings that a search finds into hits, or into near-hits with the reason why they were dropped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, starmap
from operator import attrgetter

import msgspec

from lexicon.engine import latin
from lexicon.engine.context import Context
from lexicon.engine.kinds import MARKS, folding_kind
from lexicon.engine.packed import PackedList
from lexicon.engine.spellings import Meaning, Spellings
from lexicon.engine.terms import KINDS, REASONS, Hit, NearHit, Term

# `explain` shows the disguises that fell short by this many nats or fewer.
NEAR_MISS = 12.0
SURROUNDINGS = 12

LITERAL, NOISE, BOUNDARY = KINDS.index("exact"), KINDS.index("noise"), REASONS.index("boundary")
BY_SPAN = attrgetter("start", "end", "word")

Objection = tuple[str, str]  # a reason and its detail


class Match(msgspec.Struct, gc=False):
    """A row of `layout.MATCH`."""

    text: int
    start: int
    end: int
    spelling: int
    kind: int  # an index into KINDS
    reason: int  # an index into REASONS, or negative if the search found nothing against it
    score: float


class Matcher:
    """Finds listed words, plain or disguised. It never changes, and threads may share it."""

    def __init__(self, terms: Iterable[Term], allow: Iterable[str] = ()) -> None:
        from lexicon.engine.search import Search  # noqa: PLC0415 - Numba takes a while to import

        spellings = Spellings(list(terms), allow)
        self._listed_count = spellings.listed_count
        self._meanings = PackedList(spellings.meanings, tuple[Meaning, ...])
        self._phrases, self._rule_words = spellings.allowed, spellings.rule_words
        self._context_spellings = {*self._phrases, *self._rule_words.values()}
        folded, disguisable = spellings.folded, spellings.disguisable()
        del spellings  # or its meanings would add to the peak of memory
        self._search = Search(folded, disguisable, self._listed_count)

    def find(self, text: str) -> list[Hit]:
        """The hits in a text, ordered by their spans."""
        matches = self._matches([text])
        return self._hits(text, matches) if matches else []

    def find_many(self, texts: Sequence[str]) -> list[list[Hit]]:
        """What `find` gives for each text, but faster."""
        hits: list[list[Hit]] = [[] for _ in texts]
        for index, matches in groupby(self._matches(texts), attrgetter("text")):
            hits[index] = self._hits(texts[index], list(matches))
        return hits

    def explain(self, text: str) -> list[NearHit]:
        """The possible hits that `find` dropped, ordered by their spans."""
        matches = self._matches([text], NEAR_MISS)
        hits = self._hits(text, matches)
        context = self._context(matches)
        near_hits = []
        for match, meaning in self._with_meanings(matches):
            objection = self._objection(text, match, meaning, context)
            if match.reason >= 0:
                objection = REASONS[match.reason], self._likelier_reading(text, match)
            if objection:
                near_hits.append(NearHit(meaning.word, *_span_and_kind(text, match, meaning), *objection))
        ranked: list[Hit | NearHit] = [*hits, *near_hits]
        return [found for found in _in_order(ranked) if isinstance(found, NearHit)]

    def _matches(self, texts: Sequence[str], near_miss: float = 0.0) -> list[Match]:
        return list(starmap(Match, self._search.matches(texts, near_miss).tolist()))

    def _hits(self, text: str, matches: list[Match]) -> list[Hit]:
        context = self._context(matches)
        if len(matches) > 1:
            self._rank(matches)
        hits = [
            Hit(meaning.word, *_span_and_kind(text, match, meaning))
            for match, meaning in self._with_meanings(matches)
            if match.reason < 0 and not self._objection(text, match, meaning, context)
        ]
        return _in_order(hits) if len(hits) > 1 else hits

    def _rank(self, matches: list[Match]) -> None:
        """Put the best first, and waive the boundary test for a word inside a longer listed one that passed it."""
        matches.sort(key=lambda match: (match.start, -match.end))
        reach = 0
        for match in matches:
            if match.reason == BOUNDARY and match.end <= reach:
                match.reason = -1
            elif match.reason < 0 and match.kind == LITERAL and match.spelling < self._listed_count:
                reach = max(reach, match.end)
        # A word that has all its own characters comes before a disguise of it: 香🚬烟 is not 🚬烟.
        matches.sort(key=lambda match: (match.kind > NOISE, -match.score))

    def _context(self, matches: list[Match]) -> Context | None:
        if not self._context_spellings:
            return None
        # Rule words are not put to the boundary test: 烟 should count in 香烟.
        places = (
            (match.start, match.end, match.spelling, match.kind != LITERAL)
            for match in matches
            if match.spelling in self._context_spellings and (match.reason < 0 or match.reason == BOUNDARY)
        )
        return Context(self._phrases, self._rule_words, places)

    def _with_meanings(self, matches: list[Match]) -> Iterator[tuple[Match, Meaning]]:
        for match in matches:
            for meaning in self._meanings[match.spelling]:
                if match.kind == LITERAL or meaning.may_be_disguised:
                    yield match, meaning

    def _objection(self, text: str, match: Match, meaning: Meaning, context: Context | None) -> Objection | None:
        """What speaks against a match, beyond what the search can judge."""
        spelling, start, end = meaning.spelling, match.start, match.end
        if meaning.kind == "initials":
            is_innocent = latin.is_innocent_abbreviation(spelling, text, start, end)
        else:
            is_innocent = match.kind != LITERAL and latin.is_innocent(spelling, KINDS[match.kind], text, start, end)
        if is_innocent:
            return "implausible", text[start:end]
        return context.objection(meaning, start, end) if context else None

    def _likelier_reading(self, text: str, match: Match) -> str:
        """The words that the span and its edges more likely are, with slashes between."""
        offset = max(match.start - SURROUNDINGS, 0)
        around = text[offset : match.end + SURROUNDINGS]
        words = (
            around[start:end].strip()
            for start, end in latin.join_words(around, self._search.segment(around))
            if start + offset < match.end and end + offset > match.start
        )
        return " / ".join(filter(None, words))


def _span_and_kind(text: str, match: Match, meaning: Meaning) -> tuple[int, int, str]:
    marks = MARKS.match(text, match.end)
    start, end = match.start, marks.end() if marks else match.end
    kind = meaning.kind or KINDS[match.kind]
    return start, end, folding_kind(meaning.word, text[start:end]) if kind == "exact" else kind


def _in_order[Found: Hit | NearHit](ranked: list[Found]) -> list[Found]:
    """Sort by span, leaving out each that overlaps a better one of the same word."""
    ordered = sorted(ranked, key=BY_SPAN)
    reached: dict[str, int] = {}
    for found in ordered:
        if found.start < reached.get(found.word, 0):
            return sorted(_apart(ranked), key=BY_SPAN)
        reached[found.word] = found.end
    return ordered


def _apart[Found: Hit | NearHit](ranked: Iterable[Found]) -> Iterator[Found]:
    covered: dict[str, set[int]] = defaultdict(set)
    for found in ranked:
        span = range(found.start, found.end)
        if covered[found.word].isdisjoint(span):
            covered[found.word].update(span)
            yield found

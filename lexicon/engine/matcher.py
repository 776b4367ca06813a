"""Turns the spellings that a search finds into hits, or into near-hits with the reason why they were dropped."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from lexicon.engine import latin
from lexicon.engine.abbreviations import WELL_KNOWN
from lexicon.engine.context import Context
from lexicon.engine.folding import fold_text
from lexicon.engine.spellings import Meaning, Spellings
from lexicon.engine.terms import KINDS, REASONS, Hit, NearHit, Term

# `explain` shows the disguises that fell short by this many nats or fewer.
NEAR_MISS = 12.0
SURROUNDINGS = 12

# Accents, variation selectors and skin tones belong to the character before them.
MARKS = re.compile("[\u0300-\u036f\u20d0-\u20ff\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]+")


class Match(NamedTuple):
    """A row of `layout.MATCH`."""

    text: int
    start: int
    end: int
    spelling: int
    kind: int  # an index into KINDS; 0 for a literal match
    reason: int  # an index into REASONS, or negative if the search found nothing against it
    score: float


class Matcher:
    """Finds listed words, plain or disguised. It never changes, and threads may share it."""

    def __init__(self, terms: Iterable[Term], allow: Iterable[str] = ()) -> None:
        from lexicon.engine.search import Search  # noqa: PLC0415 - Numba takes a while to import

        self._spellings = Spellings(list(terms), allow)
        self._context_spellings = {*self._spellings.allowed, *self._spellings.rule_words.values()}
        self._search = Search(self._spellings.folded, sorted(self._spellings.disguisable))

    def find(self, text: str) -> list[Hit]:
        """The hits in a text, ordered by their spans."""
        rows = self._search.matches([text]).tolist()
        return self._resolve(text, rows)[0] if rows else []

    def find_many(self, texts: Sequence[str]) -> list[list[Hit]]:
        """What `find` gives for each text, but faster."""
        hits: list[list[Hit]] = [[] for _ in texts]
        for index, rows in groupby(self._search.matches(texts).tolist(), itemgetter(0)):
            hits[index] = self._resolve(texts[index], rows)[0]
        return hits

    def explain(self, text: str) -> list[NearHit]:
        """The possible hits that `find` dropped, ordered by their spans."""
        _, dropped = self._resolve(text, self._search.matches([text], NEAR_MISS).tolist(), explain=True)
        return dropped

    def _resolve(self, text: str, rows: Iterable[tuple], *, explain: bool = False) -> tuple[list[Hit], list[NearHit]]:
        matches = sorted(map(Match._make, rows), key=attrgetter("score"), reverse=True)
        context = self._context(matches) if self._context_spellings else None
        hits, dropped = [], []
        # Of a word's overlapping matches, the best one counts.
        covered: dict[str, set[int]] = defaultdict(set)
        for match, meaning in self._meanings([match for match in matches if match.reason < 0]):
            word, span = meaning.term.word, range(match.start, match.end)
            if not covered[word].isdisjoint(span):
                continue
            objection = self._innocence(text, match, meaning)
            objection = objection or (context and context.objection(meaning.term, match.start, match.end))
            if not objection:
                covered[word].update(span)
                hits.append(Hit(word, *self._span_and_kind(text, match, meaning)))
            elif explain:
                dropped.append(NearHit(word, *self._span_and_kind(text, match, meaning), *objection))
        if explain:
            for match, meaning in self._meanings([match for match in matches if match.reason >= 0]):
                objection = REASONS[match.reason], self._likelier_reading(text, match)
                dropped.append(NearHit(meaning.term.word, *self._span_and_kind(text, match, meaning), *objection))
            dropped = list(_uncovered(dropped, covered))
        in_order = attrgetter("start", "end", "word")
        return sorted(hits, key=in_order), sorted(dropped, key=in_order)

    def _context(self, matches: list[Match]) -> Context:
        # Rule words are not put to the boundary test: 烟 should count in 香烟.
        places = (
            (match.start, match.end, match.spelling, match.kind != 0)
            for match in matches
            if match.spelling in self._context_spellings and (match.reason < 0 or REASONS[match.reason] == "boundary")
        )
        return Context(self._spellings, places)

    def _meanings(self, matches: list[Match]) -> Iterator[tuple[Match, Meaning]]:
        for match in matches:
            for meaning in self._spellings.meanings[match.spelling]:
                if match.kind == 0 or not (meaning.term.exact or meaning.kind == "initials"):
                    yield match, meaning

    def _innocence(self, text: str, match: Match, meaning: Meaning) -> tuple[str, str] | None:
        """The objection to a disguise in Latin letters, which the search cannot judge."""
        spelling = self._spellings.folded[match.spelling]
        if meaning.kind == "initials":
            is_famous = len(spelling) > 2 and spelling in WELL_KNOWN.get(fold_text(meaning.term.word), ())
            is_innocent = not is_famous and not latin.HAN.search(_surroundings(text, match)[1])
        else:
            is_innocent = match.kind != 0 and latin.is_innocent(
                spelling, KINDS[match.kind], text, match.start, match.end
            )
        return ("implausible", text[match.start : match.end]) if is_innocent else None

    def _span_and_kind(self, text: str, match: Match, meaning: Meaning) -> tuple[int, int, str]:
        marks = MARKS.match(text, match.end)
        kind = meaning.kind or KINDS[match.kind]
        if kind == "exact":
            kind = _folding_kind(meaning.term.word, text[match.start : match.end])
        return match.start, marks.end() if marks else match.end, kind

    def _likelier_reading(self, text: str, match: Match) -> str:
        """The words that the span and its edges more likely are, with slashes between."""
        offset, around = _surroundings(text, match)
        start, end = match.start - offset, match.end - offset
        spans = latin.join_words(around, self._search.segment(around))
        return " / ".join(
            word for left, right in spans if left < end and right > start and (word := around[left:right].strip())
        )


def _surroundings(text: str, match: Match) -> tuple[int, str]:
    offset = max(match.start - SURROUNDINGS, 0)
    return offset, text[offset : match.end + SURROUNDINGS]


def _uncovered(near_hits: list[NearHit], covered: dict[str, set[int]]) -> Iterator[NearHit]:
    for near_hit in near_hits:
        span = range(near_hit.start, near_hit.end)
        if covered[near_hit.word].isdisjoint(span):
            covered[near_hit.word].update(span)
            yield near_hit


def _folding_kind(word: str, written: str) -> str:
    """Which part of folding made the two the same."""
    if written == word:
        return "exact"
    changed = set(written.lower()) - set(word.lower())
    if not changed:
        return "case" if written.lower() == word.lower() else "noise"
    return max(map(_character_kind, changed), key=KINDS.index)


def _character_kind(character: str) -> str:
    if not fold_text(character) and not MARKS.match(character) and not character.isspace():
        return "noise"
    if character.isascii() or unicodedata.decomposition(character).startswith(("<wide>", "<narrow>")):
        return "width"
    if latin.HAN.match(character):
        return "traditional"
    if latin.HAN.match(fold_text(character)):
        return "lookalike"
    return "digits" if character.isnumeric() or character in "\ufe0f\u20e3" else "confusable"

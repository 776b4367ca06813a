"""Repairs for entries that reviewers keep overturning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from typing import Literal

from scipy.special import betainc

from lexicon.engine import MAX_WORD_LENGTH, Matcher, Term
from lexicon.engine.context import NEAR
from lexicon.engine.folding import fold_text
from lexicon.engine.mining.values import Judged, Listed
from lexicon.engine.mining.wordhood import ENGLISH_FUNCTION_WORDS, FUNCTION_TAGS, load_dictionary

Kind = Literal["allow", "unless", "requires", "retire"]

FEWEST_FIXED = 2  # different texts: one overturned decision is an anecdote
# A repair is sound if at least this share of the messages that it frees are innocent.
INNOCENT_SHARE = 0.7
LEAST_PROBABILITY = 0.25
LATEST_DECISIONS = 500  # of each entry
TRIED = 12  # words of each kind that the matcher verifies
MOST_OF_A_KIND = 3
# Between equally good repairs, the one that changes least comes first.
PREFERENCE = {"allow": 1.0, "unless": 0.98, "requires": 0.96, "retire": 0.9}
STOP_WORDS = re.compile(f"[a-z]|{ENGLISH_FUNCTION_WORDS}|[是有说去来要会能好用]|没有")


@dataclass(frozen=True, slots=True)
class Repair:
    kind: Kind
    target: str  # the entry's word
    word: str  # the phrase to allow, or the context word to add; empty for "retire"
    probability: float
    overturned_fixed: int
    overturned_total: int
    upheld_lost: int
    upheld_total: int
    examples: tuple[int, ...]  # indexes of decisions: some that it fixes, then some that it loses


def propose_repairs(listed: Sequence[Listed], judged: Sequence[Judged], allow: Iterable[str] = ()) -> list[Repair]:
    """Repairs, best first. `judged` is newest first. A decision counts only if its entry still hits its text."""
    latest: dict[str, dict[str, int]] = defaultdict(dict)
    for index, decision in enumerate(judged):
        latest[decision.word].setdefault(decision.text, index)
    overturned = Counter(
        judged[i].word for by_text in latest.values() for i in by_text.values() if not judged[i].upheld
    )
    disputed = [entry.term for entry in listed if overturned[entry.term.word] >= FEWEST_FIXED]
    if not disputed:
        return []

    allow = tuple(allow)
    lexicon = Matcher([entry.term for entry in listed])
    repairs = []
    for term in disputed:
        decisions = {index: judged[index] for index in islice(latest[term.word].values(), LATEST_DECISIONS)}
        for repair in _Dispute(term, decisions, allow).repairs():
            # An allowed phrase holds for every entry, so it must not hide another.
            if repair.kind != "allow" or all(hit.word == term.word for hit in lexicon.find(repair.word)):
                repairs.append(repair)
    return sorted(repairs, key=lambda repair: -repair.probability)


class _Dispute:
    """One entry, and the decisions on the texts that it hits."""

    def __init__(self, term: Term, decisions: dict[int, Judged], allow: Sequence[str]) -> None:
        self._term = term
        self._allow = allow
        self._dictionary = load_dictionary()
        found = Matcher([term], allow=allow).find_many([decision.text for decision in decisions.values()])
        self._first_hit = {index: hits[0] for index, hits in zip(decisions, found, strict=True) if hits}
        self._texts = {index: decisions[index].text for index in self._first_hit}
        self._upheld = {index for index in self._texts if decisions[index].upheld}
        self._overturned = self._texts.keys() - self._upheld

    def repairs(self) -> list[Repair]:
        words = {index: self._context_words(index) for index in self._texts}
        repairs = [
            *self._best("allow", {index: self._phrases(index) for index in self._texts}),
            *self._best("unless", words),
            # One more required word would widen an entry that has some.
            *([] if self._term.requires else self._best("requires", words)),
        ]
        if retirement := self._assess("retire", "", set(self._texts)):
            # An entry that a rule can save is less likely to be useless.
            doubt = max((repair.probability for repair in repairs), default=0.0) * bool(self._upheld)
            repairs.append(replace(retirement, probability=retirement.probability * (1 - doubt)))
        return [repair for repair in repairs if repair.probability >= LEAST_PROBABILITY]

    def _best(self, kind: Kind, words_of: dict[int, set[str]]) -> Iterator[Repair]:
        """The best repairs of one kind, each of which fixes decisions that the better ones do not."""
        holders: dict[str, set[int]] = defaultdict(set)
        for index, words in words_of.items():
            for word in words:
                holders[word].add(index)

        def promise(word: str) -> tuple[float, int, str]:
            freed = self._texts.keys() - holders[word] if kind == "requires" else holders[word]
            # On a tie, a whole word beats one character, and a short phrase beats a long one.
            return -self._probability(kind, freed), len(word) if len(word) > 1 else NEAR, word

        freed_by = {word: self._freed(kind, word) for word in sorted(holders, key=promise)[:TRIED]}
        fixed: set[int] = set()
        for _ in range(1 if kind == "requires" else MOST_OF_A_KIND):
            word = max(freed_by, key=lambda word: self._probability(kind, freed_by[word] - fixed), default="")
            if not word or not self._probability(kind, freed_by[word] - fixed):
                return
            fixed |= freed_by[word] & self._overturned
            if repair := self._assess(kind, word, freed_by[word]):
                yield repair

    def _freed(self, kind: Kind, word: str) -> set[int]:
        """The decisions whose texts the real matcher no longer hits after this repair."""
        term, allow = self._term, self._allow
        if kind == "allow":
            allow = (*allow, word)
        elif kind == "unless":
            term = replace(term, unless=(*term.unless, word))
        else:
            term = replace(term, requires=(word,))
        found = Matcher([term], allow=allow).find_many(list(self._texts.values()))
        return {index for index, hits in zip(self._texts, found, strict=True) if not hits}

    def _probability(self, kind: Kind, freed: set[int]) -> float:
        """The chance that what a repair frees is innocent, lessened by how much it leaves unfixed or loses."""
        fixed, lost = len(freed & self._overturned), len(freed & self._upheld)
        kept = len(self._upheld) - lost
        if fixed < FEWEST_FIXED or (kind == "requires" and kept < FEWEST_FIXED):
            return 0.0
        innocent = 1 - float(betainc(fixed + 1, lost + 1, INNOCENT_SHARE))
        spared = 1.0 if kind == "retire" else (kept + 1) / (len(self._upheld) + 1)
        return PREFERENCE[kind] * innocent * spared * (fixed / len(self._overturned)) ** 0.5

    def _assess(self, kind: Kind, word: str, freed: set[int]) -> Repair | None:
        probability = self._probability(kind, freed)
        if not probability:
            return None
        fixed, lost = sorted(freed & self._overturned), sorted(freed & self._upheld)
        counts = len(fixed), len(self._overturned), len(lost), len(self._upheld)
        return Repair(kind, self._term.word, word, probability, *counts, examples=(*fixed[:5], *lost[:3]))

    def _surroundings(self, index: int) -> tuple[list[str], int, int]:
        """The folded words around a hit, and the hit's span among their characters."""
        text, hit = self._texts[index], self._first_hit[index]
        # Folding trims spaces, so each part is folded between full stops.
        parts = text[max(hit.start - NEAR, 0) : hit.start], text[hit.start : hit.end], text[hit.end : hit.end + NEAR]
        before, inside, after = (fold_text(f".{part}.")[1:-1] for part in parts)
        return self._dictionary.cut(before + inside + after), len(before), len(before) + len(inside)

    def _phrases(self, index: int) -> set[str]:
        """The hit together with a word or two beside it."""
        words, start, end = self._surroundings(index)
        text, cuts = "".join(words), [0, *accumulate(map(len, words))]
        starts = {start, *[cut for cut in cuts if cut < start][-2:]}
        ends = {end, *[cut for cut in cuts if cut > end][:2]}
        return {
            phrase
            for first in starts
            for last in ends
            if (phrase := text[first:last].strip()).replace(" ", "").isalnum()
            and len(phrase) <= MAX_WORD_LENGTH
            and any(self._has_meaning(word) for word in (text[first:start].strip(), text[end:last].strip()))
        }

    def _context_words(self, index: int) -> set[str]:
        """The words around the hit, and the nouns of one character inside them, such as 烟 in 香烟."""
        words, start, end = self._surroundings(index)
        text = "".join(words)
        around = {*self._dictionary.cut(text[:start]), *self._dictionary.cut(text[end:])}
        nouns = {part for word in around for part in word if self._dictionary.word_class(part) == "n"}
        return {word for word in around | nouns if self._has_meaning(word) and word not in text[start:end]}

    def _has_meaning(self, word: str) -> bool:
        is_empty = STOP_WORDS.fullmatch(word) or self._dictionary.word_class(word) in FUNCTION_TAGS
        return word.isalpha() and not is_empty

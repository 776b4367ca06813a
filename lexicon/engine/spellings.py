"""Everything that a lexicon needs searched for, each string once, with what it stands for."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexicon.engine.abbreviations import abbreviate
from lexicon.engine.terms import Term, canonical_form

# Sound-alikes so common that the dictionary has them as words, which the judge would take for innocent.
SLANG = {
    "傻逼": ("煞笔", "沙比", "傻比", "傻笔", "煞逼"),
    "操你妈": ("草泥马",),
    "他妈的": ("特么的",),
    "我操": ("卧槽",),
}
# Words that people write with all but their first and last letters starred out: f**k.
MAY_BE_STARRED = re.compile("[a-z]{4,7}")


class Meaning(NamedTuple):
    term: Term
    kind: str  # the kind of hit that this spelling gives; empty for the word itself

    @property
    def may_be_disguised(self) -> bool:
        return not self.term.exact and self.kind in ("", "variant")


class Spellings:
    """Folded strings, known to the rest by their index in `folded`."""

    def __init__(self, terms: Sequence[Term], allow: Iterable[str]) -> None:
        self.folded: list[str] = []
        self.meanings: list[tuple[Meaning, ...]] = []
        self.disguisable: set[int] = set()
        self._indexes: dict[str, int] = {}

        words = [canonical_form(term.word) for term in terms]
        for term, word in zip(terms, words, strict=True):
            self._add(word, Meaning(term, ""), disguisable=not term.exact)
            for variant in term.variants:
                self._add(canonical_form(variant), Meaning(term, "variant"), disguisable=not term.exact)
        abbreviations = abbreviate([word for term, word in zip(terms, words, strict=True) if not term.exact])
        for term, word in zip(terms, words, strict=True):
            if term.exact:
                continue
            for initials in abbreviations.get(word, ()):
                self._add(initials, Meaning(term, "initials"))
            for slang in SLANG.get(word, ()):
                self._add(slang, Meaning(term, "homophone"))
            if MAY_BE_STARRED.fullmatch(word):
                self._add(word[0] + "*" * (len(word) - 2) + word[-1], Meaning(term, "leet"))

        self.allowed = {self._add(canonical_form(phrase)): phrase for phrase in allow}
        self.rule_words = {word: self._add(canonical_form(word)) for term in terms for word in term.unless}
        # Whoever disguises a word disguises its neighbours too.
        for word in {word for term in terms for word in term.requires}:
            self.rule_words[word] = self._add(canonical_form(word), disguisable=True)

    def _add(self, folded: str, *meanings: Meaning, disguisable: bool = False) -> int:
        index = self._indexes.setdefault(folded, len(self.folded))
        if index == len(self.folded):
            self.folded.append(folded)
            self.meanings.append(())
        self.meanings[index] += meanings
        if disguisable and len(folded) > 1:  # one character alone is no evidence of a disguise
            self.disguisable.add(index)
        return index

"""Everything that a lexicon needs searched for, each string once, with what it stands for."""

import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from lexicon.engine.abbreviations import abbreviate
from lexicon.engine.folding import CURLY_APOSTROPHES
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
APOSTROPHE = re.compile(f"[{CURLY_APOSTROPHES}]")


class Meaning(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """What one folded `spelling` stands for."""

    spelling: str
    kind: str  # the kind of hit that it gives; empty for the word itself
    may_be_disguised: bool
    word: str
    requires: tuple[str, ...]
    unless: tuple[str, ...]


class Spellings:
    """Folded strings, known to the rest by their index in `folded`."""

    def __init__(self, terms: Sequence[Term], allow: Iterable[str]) -> None:
        meanings: dict[str, tuple[Meaning, ...]] = {}
        for term, spelling, kind in _spell(terms):
            may_be_disguised = not term.exact and kind in ("", "variant")
            meaning = Meaning(spelling, kind, may_be_disguised, term.word, term.requires, term.unless)
            meanings[spelling] = (*meanings.get(spelling, ()), meaning)
        self.listed_count = len(meanings)  # those after them are only allowed phrases or rule words
        allowed = {_searched_form(phrase): phrase for phrase in allow}
        rule_words = {word: _searched_form(word) for term in terms for word in (*term.requires, *term.unless)}
        context = dict.fromkeys([*allowed, *rule_words.values()])
        for spelling in context:
            meanings.setdefault(spelling, ())

        self.folded, self.meanings = list(meanings), list(meanings.values())
        indexes = {spelling: index for index, spelling in enumerate(meanings) if spelling in context}
        self.allowed = {indexes[spelling]: phrase for spelling, phrase in allowed.items()}
        self.rule_words = {word: indexes[spelling] for word, spelling in rule_words.items()}
        self._required = {self.rule_words[word] for term in terms for word in term.requires}

    def disguisable(self) -> list[int]:
        """Whoever disguises a word disguises its neighbours too. One character alone is no evidence of a disguise."""
        return [
            index
            for index, (spelling, meanings) in enumerate(zip(self.folded, self.meanings, strict=True))
            if len(spelling) > 1 and (index in self._required or any(meaning.may_be_disguised for meaning in meanings))
        ]


def _searched_form(word: str) -> str:
    return APOSTROPHE.sub("'", canonical_form(word))


def _spell(terms: Sequence[Term]) -> Iterator[tuple[Term, str, str]]:
    """Terms with their spellings and kinds: those that people listed, and then those that follow from them."""
    words = [_searched_form(term.word) for term in terms]
    for term, word in zip(terms, words, strict=True):
        yield term, word, ""
        for variant in term.variants:
            yield term, _searched_form(variant), "variant"
    abbreviations = abbreviate([word for term, word in zip(terms, words, strict=True) if not term.exact])
    for term, word in zip(terms, words, strict=True):
        if term.exact:
            continue
        for initials in abbreviations.get(word, ()):
            yield term, initials, "initials"
        for slang in SLANG.get(word, ()):
            yield term, slang, "homophone"
        if MAY_BE_STARRED.fullmatch(word):
            yield term, word[0] + "*" * (len(word) - 2) + word[-1], "leet"

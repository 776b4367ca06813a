"""Finds spellings in texts: Aho-Corasick for those written as listed, and a walk of a trie for the disguised."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise, product

import ahocorasick
import numpy as np

from lexicon.engine.cache import load_tables
from lexicon.engine.folding import code_points, decode, encode, fold_table, ligatures
from lexicon.engine.kernels.layout import BEGINNING_SIDE, ENDING, FIRST_SYLLABLE, HAN, Language, Lexicon
from lexicon.engine.kernels.literal import FIRST_LIGATURE, REACH, build_reach, fold_batch
from lexicon.engine.kernels.options import build_beginnings
from lexicon.engine.kernels.scan import described, scan
from lexicon.engine.kernels.trie import build_trie

# What a disguise must gain over the text as written: about the surprisal of a listed word in an unknown message.
PAIR_MARGIN, LONGER_MARGIN = 13.5, 9.5
LATIN_MARGIN = 4.0  # `latin.is_innocent` does most of the judging for words without Han characters
# Beyond this many words of one length, the margin grows, so that false hits do not multiply with the lexicon.
CROWD, CROWD_WEIGHT = 300, 1.5
MOST_PRONUNCIATIONS = 8
# The scan needs a few hundred bytes a character, so a long text is scanned in windows.
WINDOW, OVERLAP = 65_536, 8_192
LONGEST_WINDOW = WINDOW + 2 * OVERLAP

NO_LITERALS = np.zeros((0, 2), np.int64)


class Search:
    """Looks for distinct folded `spellings`, and for disguises of those whose indexes are `disguisable`."""

    def __init__(self, spellings: Sequence[str], disguisable: Sequence[int]) -> None:
        self._language = _language()
        self._fold, self._ligatures = _folding_tables()
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for index, spelling in enumerate(spellings):
            self._automaton.add_word(spelling.encode().decode("latin-1"), index)
        self._automaton.make_automaton()
        self._reach = np.zeros(1024 + 16 * len(spellings), REACH)
        build_reach(*code_points(spellings), self._reach)
        self._lexicon = _build_lexicon(spellings, disguisable)
        self.matches([""])  # loads the compiled code now, and not when the first message comes

    def matches(self, texts: Sequence[str], near_miss: float = 0.0) -> np.ndarray:
        """`layout.MATCH` rows in the order of the texts."""
        points, bounds = code_points(texts)
        if len(points) > LONGEST_WINDOW and max(map(len, texts)) > LONGEST_WINDOW:
            return np.concatenate(list(self._matches_by_window(texts, near_miss)))
        folded, origins, folded_bounds, utf8, positions = fold_batch(
            points, bounds, self._fold, self._ligatures, self._reach
        )
        literals = NO_LITERALS
        if len(utf8) and (found := list(chain.from_iterable(self._automaton.iter(str(utf8.data, "latin-1"))))):
            literals = np.array(found, np.int64).reshape(-1, 2)
            literals[:, 0] = positions[literals[:, 0]]
        return scan(points, bounds, folded, origins, folded_bounds, literals, self._language, self._lexicon, near_miss)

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
        points, bounds = code_points([text])
        folded, origins, (_, size), *_ = fold_batch(points, bounds, self._fold, self._ligatures, self._reach)
        units = described(folded[:size], origins[:size], points, self._language)
        cuts = [0]
        while (position := cuts[-1]) < size:
            longest = units["longest_word"][position]
            totals = units["word_surprisals"][position, :longest] + units["onward"][position + 1 :][:longest]
            cuts.append(position + 1 + int(totals.argmin()))
        return list(pairwise([*origins[cuts[:-1]].tolist(), len(text)]))


def _symbols_of(text: str) -> str:
    """The commonest syllable of each Han character, as a symbol; any other character as it is."""
    points = encode(text)
    known = _language().characters["symbol"][np.minimum(points, FIRST_SYLLABLE - 1)]
    return decode(np.where(points < FIRST_SYLLABLE, known, points))


def _build_lexicon(spellings: Sequence[str], disguisable: Sequence[int]) -> Lexicon:
    words = [spelling.replace(" ", "") for spelling in spellings]
    characters, bounds = code_points(words)
    symbols = _symbols_of("".join(words))
    edges = bounds.tolist()
    paths, owners = [], []
    for index in disguisable:
        for path in _pronunciations(words[index], symbols[edges[index] : edges[index + 1]]):
            paths.append(path)
            owners.append(index)
    trie, nodes = build_trie(paths)
    beginnings = np.zeros((BEGINNING_SIDE, BEGINNING_SIDE), np.uint16)
    build_beginnings(*code_points(paths), beginnings)

    order = np.argsort(nodes, kind="stable")
    ending_nodes, firsts, counts = np.unique(nodes[order], return_index=True, return_counts=True)
    trie["value"][ending_nodes] = firsts
    endings = np.zeros(len(paths), ENDING)
    endings["spelling"] = np.array(owners, np.int32)[order]
    endings["is_last"][firsts + counts - 1] = True

    is_han = _language().characters["category"][np.minimum(characters, FIRST_SYLLABLE - 1)] == HAN
    has_han = np.logical_or.reduceat(is_han, bounds[:-1]) if words else is_han
    crowds = Counter(len(words[index]) for index in disguisable if has_han[index])
    by_length = {length: _margin(length, count) for length, count in crowds.items()}
    margins = np.where(has_han, [by_length.get(len(word), 0) for word in words], LATIN_MARGIN).astype(np.float32)
    return Lexicon(
        trie,
        beginnings,
        endings,
        characters,
        bounds,
        margins,
        _margin(2, crowds[2]),
        np.array(list(map(len, spellings)), np.int32),
    )


def _margin(length: int, word_count: int) -> float:
    return (PAIR_MARGIN if length == 2 else LONGER_MARGIN) + CROWD_WEIGHT * math.log(max(word_count / CROWD, 1))


def _pronunciations(word: str, commonest: str) -> Iterator[str]:
    polyphones = _polyphones()
    if polyphones.keys().isdisjoint(word):
        return iter([commonest])
    choices = map(polyphones.get, word, commonest)
    return map("".join, islice(product(*choices), MOST_PRONUNCIATIONS))


@cache
def _language() -> Language:
    tables = load_tables("language")
    return Language(*(tables[name] for name in Language._fields))


@cache
def _polyphones() -> dict[str, str]:
    """The symbols of each character that has several living readings."""
    return {row[0]: row[1:] for row in load_tables("language")["polyphones"].tolist()}


@cache
def _folding_tables() -> tuple[np.ndarray, np.ndarray]:
    """`fold_table` with one kind of space and with its ligatures marked, and the ligatures spelled out."""
    fold = fold_table().copy()
    fold[[point for point in range(0x3001) if chr(point).isspace()]] = ord(" ")
    fold[list(ligatures())] = FIRST_LIGATURE + np.arange(len(ligatures()))
    spelled_out = np.array(list(ligatures().values()))
    return fold, spelled_out.view(np.uint32).reshape(len(spelled_out), -1)

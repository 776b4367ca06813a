"""Packs the spellings that may be disguised into the arrays that the kernels walk."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, product

import numpy as np

from lexicon.engine.cache import load_tables
from lexicon.engine.folding import code_points, decode, syllable_names
from lexicon.engine.kernels.layout import ENDING, FIRST_SYLLABLE, HAN, Targets
from lexicon.engine.kernels.options import build_beginnings
from lexicon.engine.kernels.skeletons import build_grams
from lexicon.engine.kernels.trie import build_trie

# What a disguise must gain over the text as written: about the surprisal of a listed word in an unknown message.
PAIR_MARGIN, LONGER_MARGIN = 13.5, 9.5
LATIN_MARGIN = 4.0  # `latin.is_innocent` does most of the judging for words without Han characters
# Beyond this many words of one length, the margin grows, so that false hits do not multiply with the lexicon.
CROWD, CROWD_WEIGHT = 300, 1.5
MOST_PRONUNCIATIONS = 8


def build_targets(spellings: Sequence[str], disguisable: Sequence[int]) -> Targets:
    words = [spelling.replace(" ", "") for spelling in spellings]
    characters, bounds = code_points(words)
    facts, rows = load_tables("language")["characters"], np.minimum(characters, FIRST_SYLLABLE - 1)

    symbols = decode(np.where(characters < FIRST_SYLLABLE, facts["symbol"][rows], characters))
    paths, owners = [], []
    for index in disguisable:
        for path in _pronunciations(words[index], symbols[bounds.item(index) : bounds.item(index + 1)]):
            paths.append(path)
            owners.append(index)
    grams = build_grams(*code_points([path.translate(_pinyin()) for path in paths]))
    trie, nodes = build_trie(paths)

    has_han = np.logical_or.reduceat(facts["category"][rows] == HAN, bounds[:-1])
    crowds = Counter(len(words[index]) for index in disguisable if has_han[index])
    by_length = {length: _margin(length, count) for length, count in crowds.items()}
    margins = np.where(has_han, [by_length.get(len(word), 0) for word in words], LATIN_MARGIN)
    return Targets(
        trie=trie,
        beginnings=build_beginnings(*code_points(paths)),
        grams=grams,
        endings=_attach_endings(trie, nodes, owners),
        characters=characters,
        bounds=bounds,
        margins=margins.astype(np.float32),
        pair_margin=_margin(2, crowds[2]),
        lengths=np.fromiter(map(len, spellings), np.int32),
    )


def _attach_endings(trie: np.ndarray, nodes: np.ndarray, owners: Sequence[int]) -> np.ndarray:
    """The spellings grouped by the node at which they end, whose value is set to the first of them."""
    order = np.argsort(nodes, kind="stable")
    ending_nodes, firsts, counts = np.unique(nodes[order], return_index=True, return_counts=True)
    trie["value"][ending_nodes] = firsts
    endings = np.zeros(len(nodes), ENDING)
    endings["spelling"] = np.array(owners, np.int32)[order]
    endings["is_last"][firsts + counts - 1] = True
    return endings


def _margin(length: int, word_count: int) -> float:
    return (PAIR_MARGIN if length == 2 else LONGER_MARGIN) + CROWD_WEIGHT * math.log(max(word_count / CROWD, 1))


def _pronunciations(word: str, commonest: str) -> Iterable[str]:
    polyphones = _polyphones()
    if polyphones.keys().isdisjoint(word):
        return [commonest]
    choices = map(polyphones.get, word, commonest, strict=True)
    return map("".join, islice(product(*choices), MOST_PRONUNCIATIONS))


@cache
def _polyphones() -> dict[str, str]:
    """The symbols of each character that has several living readings."""
    return {row[0]: row[1:] for row in load_tables("language")["polyphones"].tolist()}


@cache
def _pinyin() -> dict[int, str]:
    """Each syllable's symbol spelled out, as a `str.translate` table."""
    return dict(enumerate(syllable_names(), FIRST_SYLLABLE))

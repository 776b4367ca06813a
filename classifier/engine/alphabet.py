"""What the classifier knows of each character: its folded form, its kind and its sound."""

from functools import cache
from typing import NamedTuple

import numpy as np

from lexicon.engine.folding import CODE_POINTS, encode, fold_table, syllable_names, syllable_table

# The kinds below SPACE carry meaning; the rest may be noise.
HAN, LETTER, DIGIT, SPACE, PUNCTUATION, SYMBOL = range(6)
KINDS = 6
FIRST_UNSPACED_SCRIPT = 0x2E80
PROSE_PUNCTUATION = ",.!?;:'\"()-、。“”‘’《》…"


class Alphabet(NamedTuple):
    fold: np.ndarray
    kind: np.ndarray
    syllable: np.ndarray
    pinyin_steps: np.ndarray  # a trie over a to z: [node, letter] is the next node, or 0
    pinyin_ends: np.ndarray  # the syllable that a node spells, or 0


@cache
def alphabet() -> Alphabet:
    return Alphabet(fold_table(), _kinds(), syllable_table(), *_pinyin_trie())


def kinds_of(text: str) -> np.ndarray:
    """The kind of each character once folded. An invisible one takes the kind of the one before it."""
    folded = alphabet().fold[encode(text)]
    last_visible = np.maximum.accumulate(np.where(folded, np.arange(len(folded)), 0))
    return alphabet().kind[folded[last_visible]]


def _kinds() -> np.ndarray:
    characters = np.arange(CODE_POINTS, dtype=np.uint32).view("U1")
    kind = np.full(CODE_POINTS, SYMBOL, np.uint8)
    letters = np.flatnonzero(np.strings.isalpha(characters))
    kind[letters] = np.where(letters < FIRST_UNSPACED_SCRIPT, LETTER, HAN)
    kind[np.strings.isdigit(characters)] = DIGIT
    kind[np.strings.isspace(characters)] = SPACE
    kind[[ord(mark) for mark in PROSE_PUNCTUATION]] = PUNCTUATION
    return kind


def _pinyin_trie() -> tuple[np.ndarray, np.ndarray]:
    # A syllable without a vowel (m, ng, hm) is an interjection, and would let most abbreviations pass for pinyin.
    syllables = {name: index for index, name in enumerate(syllable_names()) if set(name) & set("aeiouv")}
    prefixes = sorted({name[:length] for name in syllables for length in range(len(name) + 1)})
    nodes = {prefix: node for node, prefix in enumerate(prefixes)}
    steps = np.zeros((len(nodes), 26), np.uint16)
    for prefix in prefixes[1:]:
        steps[nodes[prefix[:-1]], ord(prefix[-1]) - ord("a")] = nodes[prefix]
    return steps, np.array([syllables.get(prefix, 0) for prefix in prefixes], np.uint16)

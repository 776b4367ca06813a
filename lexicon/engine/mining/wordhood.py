"""Features that tell a word from a fragment or a phrase, by its neighbours and by jieba's dictionary."""

import math
from functools import cache
from itertools import accumulate

import jieba
import numpy as np

from lexicon.engine.mining.corpus import FIRST_LATIN, NUMBER
from lexicon.engine.mining.strings import Strings

CONTEXTS = 6  # occurrences of each string that jieba cuts
REACH = 3  # units on each side of them
# jieba's tags for conjunctions, adverbs, exclamations, localisers, numerals, prepositions, pronouns and particles.
FUNCTION_TAGS = frozenset("cdefmpruy")
ENGLISH_FUNCTION_WORDS = (
    "a|an|and|are|as|at|be|been|but|by|do|for|from|has|have|he|her|his|i|if|in|is|it|its|me|my|no|not|of|on|onto|or|our"
    "|she|so|that|the|their|they|this|to|was|we|were|what|will|with|you|your"
)


class Dictionary:
    """jieba's words, frequencies and tags, in a tokenizer that uses no cache file and no HMM."""

    def __init__(self) -> None:
        self._tokenizer = jieba.Tokenizer()
        self._tokenizer.FREQ, self._tokenizer.total = self._tokenizer.gen_pfdict(self._tokenizer.get_dict_file())
        self._tokenizer.initialized = True
        with self._tokenizer.get_dict_file() as file:
            self._tags = {word: tag for word, _, tag in map(str.split, file.read().decode().splitlines())}

    def cut(self, text: str) -> list[str]:
        return self._tokenizer.lcut(text, HMM=False)

    def frequency(self, word: str) -> int:
        return self._tokenizer.FREQ.get(word, 0)

    def log_probability(self, word: str) -> float:
        return math.log((self.frequency(word) + 1) / self._tokenizer.total)

    def word_class(self, word: str) -> str:
        """The first letter of the word's tag: "n" for a noun, "v" for a verb."""
        return self._tags.get(word, "x")[0]


@cache
def load_dictionary() -> Dictionary:
    return Dictionary()


def wordhood_features(strings: Strings, dictionary: Dictionary) -> dict[str, np.ndarray]:
    words = strings.words
    pieces = [dictionary.cut(word) for word in words]
    count = np.diff(strings.bounds)
    expected = np.array([sum(map(dictionary.log_probability, cut)) for cut in pieces])
    left, right = _entropy(strings, "left"), _entropy(strings, "right")
    return {
        "length": strings.length,
        "latin_share": np.array([np.mean(np.array(units) >= FIRST_LATIN) for units in strings.units]),
        "cohesion": strings.cohesion,
        "left_entropy": left,
        "right_entropy": right,
        "freedom": np.minimum(left, right) / np.log(count),
        "left_break": strings.mean(strings.neighbours("left") <= NUMBER),
        "right_break": strings.mean(strings.neighbours("right") <= NUMBER),
        "dictionary_frequency": np.log1p([dictionary.frequency(word) for word in words]),
        "dictionary_words": np.array([len(cut) for cut in pieces]),
        "surprise": np.log(count / len(strings.corpus.units)) - expected,
        "commonest_piece": np.array([max(map(dictionary.log_probability, cut)) for cut in pieces]),
        "function_word": np.array([_has_loose_end(cut, dictionary) for cut in pieces]),
        "ends_in_noun": np.array([dictionary.word_class(cut[-1]) == "n" for cut in pieces]),
        "cut_as_word": _cut_as_word(strings, dictionary),
    }


def _has_loose_end(pieces: list[str], dictionary: Dictionary) -> bool:
    return any(dictionary.word_class(piece) in FUNCTION_TAGS for piece in (pieces[0], pieces[-1]))


def _entropy(strings: Strings, side: str) -> np.ndarray:
    """The entropy of each string's neighbours. Every break counts as a different neighbour."""
    string, unit, counts = strings.tally(strings.neighbours(side))
    total = np.diff(strings.bounds)
    return np.log(total) - np.bincount(string, counts * np.log(counts) * (unit > NUMBER)) / total


def _cut_as_word(strings: Strings, dictionary: Dictionary) -> np.ndarray:
    """How often jieba, reading a string in its context, cuts at both of its ends."""
    corpus = strings.corpus
    shares = []
    for index, word in enumerate(strings.words):
        starts = strings.start[strings.bounds[index] : strings.bounds[index + 1]]
        agreed = []
        for start in starts[:: math.ceil(len(starts) / CONTEXTS)].tolist():
            context = corpus.units[max(start - REACH, 0) : start + strings.length[index] + REACH].tolist()
            end = len(corpus.spell(context[: min(start, REACH) + strings.length[index]]))
            cuts = {0, *accumulate(map(len, dictionary.cut(corpus.spell(context))))}
            agreed.append(end in cuts and end - len(word) in cuts)
        shares.append(sum(agreed) / len(agreed))
    return np.array(shares)

"""The strings that a run considers, with their labels and features."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from lexicon.engine import Term
from lexicon.engine.folding import fold_text
from lexicon.engine.mining.hits import find_hits
from lexicon.engine.mining.kinship import kinship_features
from lexicon.engine.mining.likeness import spelling_likeness
from lexicon.engine.mining.strings import LONGEST, Strings
from lexicon.engine.mining.topics import topic_likeness
from lexicon.engine.mining.usage import Marks, usage_features
from lexicon.engine.mining.wordhood import ENGLISH_FUNCTION_WORDS, Dictionary, wordhood_features

# A string that overlaps the lexicon's hits this often is a piece of a listed word.
COVERED_SHARE = 0.7
# Two characters often begin a real word of three, as 妈宝 does 妈宝女.
SHORTEST_CORE = 3
# Single letters, a long code, or a piece of a sentence, which has a particle or the like at one end.
NO_WORD = re.compile(
    r"^.$|.{50}|\b[a-z] [a-z]\b|^[的了么吗呢吧啊呀哦啦与及或]|[了么吗呢吧啊呀哦啦与及或我你妳伱您]$"
    rf"|^(?:{ENGLISH_FUNCTION_WORDS})(?: |$)| (?:{ENGLISH_FUNCTION_WORDS})$"
)
# Features that may only raise a score (1) or only lower it (-1). With few positives, this keeps trees off noise.
TRENDS = {"function_word": -1} | dict.fromkeys(
    (
        *("spam_share", "spam_share_alone", "cut_as_word", "freedom", "left_entropy", "right_entropy", "cohesion"),
        *("surprise", "best_character", "worst_character", "mean_character", "first_character", "last_character"),
        *("mean_sound", "worst_sound", "sound_pair", "left_company", "right_company", "spelling", "growth"),
        "topic",
    ),
    1,
)


@dataclass(frozen=True)
class Pool:
    """Each string is a form of a listed word, or rejected, or open to be proposed."""

    strings: Strings
    own: np.ndarray  # the listed word that a string is a form of, or -1
    rejected: np.ndarray

    @property
    def listed(self) -> np.ndarray:
        return (self.own >= 0) & ~self.rejected

    @property
    def open(self) -> np.ndarray:
        return ~self.listed & ~self.rejected


def label_strings(
    strings: Strings,
    terms: Sequence[Term],
    marks: Marks,
    rejected: Iterable[str],
    overturned: Iterable[str],
    dictionary: Dictionary,
) -> Pool:
    """Label the strings, and drop the unlabelled ones that the matcher already hits or that mostly overlap its hits."""
    spellings = {fold_text(word): index for index, term in enumerate(terms) for word in (*term.variants, term.word)}
    own = np.array([spellings.get(word, -1) for word in strings.words], np.int64)
    refused = {*map(fold_text, rejected)} - spellings.keys() | {*map(fold_text, overturned)}
    is_rejected = np.array([word in refused for word in strings.words], bool)

    is_covered = strings.mean(marks.count_between(strings.start, strings.end) > 0) > COVERED_SHARE
    splinters = _splinters(spellings, dictionary)
    is_no_word = np.array([word in splinters or bool(NO_WORD.search(word)) for word in strings.words], bool)
    kept = (own >= 0) | is_rejected | ~(is_covered | is_no_word | _already_hit(strings.words, terms))
    is_open = kept & (own < 0) & ~is_rejected
    kept &= ~(is_open & _is_padded(strings, is_open))
    return Pool(strings.select(kept), own[kept], is_rejected[kept])


def _is_padded(strings: Strings, is_open: np.ndarray) -> np.ndarray:
    """Whether each string is an open one with a chance neighbour, as 上星钻彩 is 星钻彩.

    It is if, without its first or last unit, it is in twice the spam and in no more ham.
    """
    spam, ham = strings.count_texts(strings.corpus.is_spam), strings.count_texts(~strings.corpus.is_spam)
    cores = {tuple(strings.units[core]): core for core in np.flatnonzero(is_open & (strings.length >= SHORTEST_CORE))}
    is_padded = np.zeros(len(strings), bool)
    for string, units in enumerate(map(tuple, strings.units)):
        own_cores = [cores[part] for part in (units[1:], units[:-1]) if part in cores]
        is_padded[string] = any(spam[core] >= 2 * spam[string] and ham[core] <= ham[string] for core in own_cores)
    return is_padded


def _splinters(listed_words: Iterable[str], dictionary: Dictionary) -> set[str]:
    """The parts of listed words that cut through a dictionary word, such as 尼斯人 of 威尼斯人."""
    splinters = set()
    for word in listed_words:
        if not word.isascii():
            cuts = {0, *accumulate(map(len, dictionary.cut(word)))}
            spans = ((start, end) for start in range(len(word)) for end in range(start + 2, start + LONGEST + 1))
            splinters |= {word[start:end] for start, end in spans if end <= len(word) and not {start, end} <= cuts}
    return {splinter for splinter in splinters if not dictionary.frequency(splinter)}


def _already_hit(words: Sequence[str], terms: Sequence[Term]) -> np.ndarray:
    is_hit = np.zeros(len(words), bool)
    is_hit[find_hits(terms, (), words).text] = True
    # A disguise of a word that needs a context is no news either, though alone it is not hit.
    hits = find_hits([replace(term, requires=()) for term in terms if term.requires], (), words)
    is_whole = hits.end - hits.start == np.array([len(word) for word in words])[hits.text]
    is_hit[hits.text[is_whole]] = True
    return is_hit


def describe(
    pool: Pool, listed_words: Sequence[str], marks: Marks, recent: np.ndarray, dictionary: Dictionary
) -> dict[str, np.ndarray]:
    strings = pool.strings
    return {
        **usage_features(strings, marks, recent),
        **wordhood_features(strings, dictionary),
        **kinship_features(strings, listed_words, pool.own),
        "spelling": spelling_likeness(strings.words, listed_words, pool.own, dictionary),
        "topic": topic_likeness(strings, pool.own),
    }

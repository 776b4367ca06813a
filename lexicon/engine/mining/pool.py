"""The strings that a run considers, with their labels and features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lexicon.engine import Term
from lexicon.engine.folding import fold_text
from lexicon.engine.mining.hits import find_hits
from lexicon.engine.mining.kinship import kinship_features
from lexicon.engine.mining.likeness import spelling_likeness
from lexicon.engine.mining.strings import Strings
from lexicon.engine.mining.usage import Marks, usage_features
from lexicon.engine.mining.wordhood import Dictionary, wordhood_features

# Features that may only raise a score (1) or only lower it (-1). With few positives, this keeps trees off noise.
TRENDS = {"function_word": -1} | dict.fromkeys(
    (
        *("spam_share", "spam_share_alone", "cut_as_word", "freedom", "left_entropy", "right_entropy", "cohesion"),
        *("surprise", "best_character", "worst_character", "mean_character", "first_character", "last_character"),
        *("mean_sound", "worst_sound", "sound_pair", "left_company", "right_company", "spelling", "growth"),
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
    strings: Strings, terms: Sequence[Term], marks: Marks, rejected: Iterable[str], overturned: Iterable[str]
) -> Pool:
    """Label the strings, and drop the unlabelled ones that the matcher already hits or that mostly overlap its hits."""
    spellings = {fold_text(word): index for index, term in enumerate(terms) for word in (*term.variants, term.word)}
    own = np.array([spellings.get(word, -1) for word in strings.words], np.int64)
    refused = {*map(fold_text, rejected)} - spellings.keys() | {*map(fold_text, overturned)}
    is_rejected = np.array([word in refused for word in strings.words], bool)

    is_hit = strings.mean(marks.count_between(strings.start, strings.end) > 0) > 0.5
    is_hit[find_hits(terms, (), strings.words).text] = True
    is_letter = np.array([len(word) == 1 for word in strings.words], bool)
    kept = (own >= 0) | is_rejected | ~(is_hit | is_letter)
    return Pool(strings.select(kept), own[kept], is_rejected[kept])


def describe(
    pool: Pool, listed_words: Sequence[str], marks: Marks, recent: np.ndarray, dictionary: Dictionary
) -> dict[str, np.ndarray]:
    strings = pool.strings
    return {
        **usage_features(strings, marks, recent),
        **wordhood_features(strings, dictionary),
        **kinship_features(strings, listed_words, pool.own),
        "spelling": spelling_likeness(strings.words, listed_words, pool.own, dictionary),
    }

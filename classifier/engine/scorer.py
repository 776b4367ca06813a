"""Runs a model's parameters on texts. Importing it loads Numba."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, compress
from typing import NamedTuple

import numba
import numpy as np

from classifier.engine import padding, stacker
from classifier.engine.clues import Clue, find_clues
from classifier.engine.evidence import VOTERS, LinearModels
from classifier.engine.families import FAMILY_BITS
from classifier.engine.features import extract, locate
from classifier.engine.memory import aligned
from classifier.engine.parameters import Parameters
from classifier.engine.small_talk import find_small_talk
from classifier.engine.vocabulary import Vocabulary


class Readings(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    log_odds: np.ndarray
    is_familiar: np.ndarray
    says_nothing: np.ndarray  # blank, or small talk
    category: np.ndarray


class Scorer:
    def __init__(self, parameters: Parameters) -> None:
        self._spelling = replace(parameters.spelling, affinities=aligned(parameters.spelling.affinities))
        self._vocabulary = Vocabulary(parameters.linear.keys)
        self._linear = LinearModels(parameters.linear)
        self._stacker = parameters.stacker
        self._small_talk = frozenset(parameters.safeguards.small_talk.tolist())
        self._passage, self._longest_unpadded = parameters.safeguards.lengths.tolist()
        categories = parameters.categories
        self._category_rows = np.full(len(self._linear.table) if len(categories.names) else 0, -1, np.int32)
        self._category_rows[categories.rows] = np.arange(len(categories.rows))
        self._category_weights = categories.weights.astype(np.float32)

    def read(self, texts: Sequence[str], categorise_from: float) -> Readings:
        """Score the texts, and find the category of those whose log-odds reach `categorise_from`."""
        size = len(texts)
        readings = Readings(*(np.empty(size, kind) for kind in (float, float, float, bool, bool, np.int64)))
        start = 0
        for features in extract(texts, self._spelling):
            keys = self._vocabulary.look_up(features.keys)
            evidence = self._linear.weigh(features._replace(keys=keys))
            log_odds = stacker.log_odds(self._stacker, evidence)
            wanted = (log_odds >= categorise_from) & evidence.is_familiar
            category = _categorise(keys, features.bounds, wanted, self._category_rows, self._category_weights)
            part = (evidence.x, evidence.y, log_odds, evidence.is_familiar, evidence.is_blank, category)
            for whole, values in zip(readings, part, strict=True):
                whole[start : start + len(log_odds)] = values
            start += len(log_odds)
        if small_talk := find_small_talk(texts, self._small_talk):
            readings.log_odds[small_talk], readings.says_nothing[small_talk] = stacker.BLANK_LOG_ODDS, True
        return readings

    def find_padded(self, texts: Sequence[str], passes: np.ndarray) -> list[int]:
        """The positions of the long texts that pass as a whole, although a passage of them is spam."""
        long = [position for position, text in enumerate(texts) if len(text) > self._longest_unpadded]
        passages = {at: padding.passages(texts[at], self._passage) for at in long if passes[at]}
        if not passages:
            return []
        log_odds = self.read(list(chain(*passages.values())), categorise_from=math.inf).log_odds
        by_text = np.split(log_odds, list(accumulate(map(len, passages.values())))[:-1])
        return list(compress(passages, map(padding.hides_spam, by_text)))

    def clues(self, text: str, limit: int) -> list[Clue]:
        """Share the SVMs' part of the vote among the features, and each feature's among its occurrences."""
        [features] = extract([text], self._spelling)
        keys, spans = locate(text, self._spelling)
        rows = self._vocabulary.look_up(keys) >> FAMILY_BITS
        _, feature, occurrences = np.unique(rows, return_inverse=True, return_counts=True)
        shares = self._linear.shares(rows, features._replace(keys=self._vocabulary.look_up(features.keys)))
        return find_clues(text, spans, shares @ self._stacker.vote[1:VOTERS] / occurrences[feature], limit)


@numba.njit(cache=True, nogil=True)
def _categorise(
    keys: np.ndarray, bounds: np.ndarray, wanted: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    categories = weights.shape[1]
    best = np.full(len(wanted), -1)
    for text in range(len(wanted)):
        if wanted[text] and categories:
            totals = np.zeros(categories, np.float32)
            for key in keys[bounds[text] : bounds[text + 1]]:
                row = rows[key >> FAMILY_BITS]
                if row >= 0:
                    for category in range(categories):
                        totals[category] += weights[row, category]
            best[text] = totals.argmax()
    return best

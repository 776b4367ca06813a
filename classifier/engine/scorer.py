"""Runs a model's parameters on texts. Importing it loads Numba."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, compress
from typing import Any

import numpy as np

from classifier.engine import layers, lgdnbf, padding
from classifier.engine.alphabet import Alphabet, alphabet
from classifier.engine.clues import Clue, find_clues
from classifier.engine.evidence import COLUMNS, KEY, SHAPES, VOTERS, LinearModels, lay_out, margin_shares, weigh_text
from classifier.engine.families import FAMILIES, FAMILY_BITS
from classifier.engine.features import extract, hash_ngrams, keep_distinct, locate, make_scratch
from classifier.engine.layers import LAYER_NAMES, PASS, REVIEW, Cuts, Scores
from classifier.engine.memory import aligned
from classifier.engine.parameters import Parameters
from classifier.engine.restoration import SpellingTables, restore, spelling_tables
from classifier.engine.small_talk import find_small_talk
from classifier.engine.stacker import BLANK_LOG_ODDS, StackerTables, judge, stacker_tables
from classifier.engine.vocabulary import Vocabulary, confirm_rows, guess_rows, index_keys, look_up
from lexicon.engine.folding import code_points
from lexicon.engine.jit import inner, kernel, unchecked

# One text's row, which takes `is_small_talk` to the compiled code and brings the rest back.
READING = np.dtype(
    [(name, float) for name in ("log_odds", "score", "x", "y", "distance")]
    + [(name, np.int64) for name in ("zone", "action", "layer", "category", "is_small_talk")]
)

_signed_distance, _zones = inner(lgdnbf.signed_distance), inner(lgdnbf.zones)
_decide, _probability = inner(layers.decide), inner(layers.probability)


class Scorer:
    def __init__(self, parameters: Parameters, z: float) -> None:
        self._z = z
        self._spelling = replace(parameters.spelling, affinities=aligned(parameters.spelling.affinities))
        self._vocabulary, rows = index_keys(parameters.linear.keys)
        self._linear = lay_out(parameters.linear, rows, len(self._vocabulary.keys))
        # Scoring confirms a key in the very row that it reads next.
        keys_in_table = self._linear.table.view(np.uint32)[:, KEY]
        keys_in_table[:] = self._vocabulary.keys
        self._vote = parameters.stacker.vote
        self._small_talk = frozenset(parameters.safeguards.small_talk.tolist())
        self._passage, self._longest_unpadded = parameters.safeguards.lengths.tolist()
        self._peak_limit = float(parameters.safeguards.peak_limit)
        categories = parameters.categories
        category_rows = np.full(len(self._linear.table) if len(categories.names) else 0, -1, np.int32)
        category_rows[rows[categories.rows - 1]] = np.arange(len(categories.rows))
        self._score = unchecked(_score)
        self._tables: tuple[Any, ...] = (
            alphabet(),
            spelling_tables(self._spelling),
            self._vocabulary._replace(keys=keys_in_table),
            self._linear,
            stacker_tables(parameters.stacker),
            category_rows,
            categories.weights.astype(np.float32),
        )

    def score(self, texts: Sequence[str], cuts: tuple[Cuts, ...]) -> Scores:
        readings = self._read(texts, cuts)
        scores = Scores(
            readings["score"],
            readings["x"],
            readings["y"],
            self._z,
            readings["distance"],
            readings["zone"],
            readings["action"],
            readings["layer"],
            readings["category"],
        )
        reads_passages = self._peak_limit == math.inf and not cuts[0].pass_is_final
        if reads_passages and (padded := self._find_padded(texts, scores.action, cuts)):
            scores.action[padded], scores.layer[padded] = REVIEW, len(LAYER_NAMES) - 1
        return scores

    def clues(self, text: str, limit: int) -> list[Clue]:
        """Share the SVMs' part of the vote among the features, and each feature's among its occurrences."""
        [features] = extract([text], self._spelling)
        keys, spans = locate(text, self._spelling)
        keys, distinct_keys = look_up(self._vocabulary, keys), look_up(self._vocabulary, features.keys)
        _, feature, occurrences = np.unique(keys, return_inverse=True, return_counts=True)
        shares = margin_shares(self._linear, keys, distinct_keys) @ self._vote[1:VOTERS]
        return find_clues(text, spans, shares / occurrences[feature], limit)

    def _read(self, texts: Sequence[str], cuts: tuple[Cuts, ...]) -> np.ndarray:
        readings = np.zeros(len(texts), READING)
        if small_talk := find_small_talk(texts, self._small_talk):
            readings["is_small_talk"][small_talk] = True
        self._score(readings, *code_points(texts), self._z, cuts, self._peak_limit, *self._tables)
        return readings

    def _find_padded(self, texts: Sequence[str], action: np.ndarray, cuts: tuple[Cuts, ...]) -> list[int]:
        """The positions of the long texts that pass as a whole, although a passage of them is spam."""
        long = [position for position, text in enumerate(texts) if len(text) > self._longest_unpadded]
        passages = {at: padding.passages(texts[at], self._passage) for at in long if action[at] == PASS}
        if not passages:
            return []
        log_odds = self._read(list(chain(*passages.values())), cuts)["log_odds"]
        by_text = np.split(log_odds, list(accumulate(map(len, passages.values())))[:-1])
        return list(compress(passages, map(padding.hides_spam, by_text)))


@kernel
def _score(
    readings: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    z: float,
    cuts: tuple[Cuts, ...],
    peak_limit: float,
    letters: Alphabet,
    spelling: SpellingTables,
    vocabulary: Vocabulary,
    linear: LinearModels,
    stacker: StackerTables,
    category_rows: np.ndarray,
    category_weights: np.ndarray,
) -> None:
    """Every step for one text after another. It is one call, because a call costs as much as a short text."""
    restored, scratch = restore(codes, bounds, letters.fold, spelling), make_scratch(bounds, np.bool_(False))
    found, columns = np.empty(len(scratch.keys), np.uint32), np.empty(COLUMNS + 1, np.float32)
    tallies, nodes = np.empty(FAMILIES, np.int64), np.empty(len(stacker[-1]), np.uint32)
    totals = np.empty(category_weights.shape[1], np.float32)
    for text in range(len(bounds) - 1):
        reading, start, end = readings[text], bounds[text], bounds[text + 1]
        size = hash_ngrams(codes[start:end], restored[start:end], letters, scratch, columns[SHAPES:COLUMNS])
        size = keep_distinct(scratch, size)
        keys = found[:size]
        guess_rows(vocabulary, scratch.keys[:size], keys)
        confirm_rows(vocabulary, scratch.keys[:size], keys)
        x, y, is_familiar, is_blank, peak = weigh_text(linear, keys, tallies, columns)
        says_nothing = is_blank or reading.is_small_talk != 0
        log_odds = BLANK_LOG_ODDS if says_nothing else judge(stacker, columns, nodes)
        distance = _signed_distance(x, y, z)
        action, layer = _decide(cuts, (distance, log_odds), is_familiar)
        if says_nothing:
            action = PASS
        elif action == PASS and peak > peak_limit and not cuts[0].pass_is_final:
            action, layer = REVIEW, len(cuts) - 1
        has_category = action != PASS and is_familiar and log_odds >= cuts[-1].pass_below and len(totals) > 0
        reading.category = _categorise(keys, category_rows, category_weights, totals) if has_category else -1
        reading.log_odds, reading.score, reading.action, reading.layer = log_odds, _probability(log_odds), action, layer
        reading.x, reading.y, reading.distance = x, y, abs(distance)
        reading.zone = _zones(distance, cuts[0].block_above, -cuts[0].pass_below)


@inner
def _categorise(keys: np.ndarray, rows: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> int:
    totals[:] = 0
    for key in keys:
        row = rows[key >> FAMILY_BITS]
        if row >= 0:
            for category in range(len(totals)):
                totals[category] += weights[row, category]
    best = 0
    for category in range(len(totals)):
        if totals[category] > totals[best]:
            best = category
    return best

"""All the linear models in one pass over a text's features, and what the second layer reads of them."""

from typing import Any, NamedTuple

import numpy as np

from classifier.engine import lgdnbf
from classifier.engine.families import FAMILIES, FAMILY_BITS, FAMILY_MASK, Family
from classifier.engine.features import SHAPE_COLUMNS, Features
from classifier.engine.memory import aligned_zeros, prefetch
from classifier.engine.parameters import SVMS, Linear
from lexicon.engine.jit import inner, kernel

# A feature's row in the table: 32 bytes, so that finding it and all the models cost one cache miss.
# There is no room for the second SVM's scale, which follows from the likelihoods.
KEY, LOG_SPAM, LOG_HAM, FIRST_SCALE, LAST_SCALE, WEIGHT = range(6)
TABLE_COLUMNS = WEIGHT + SVMS

# A text's vector is divided by its squared length to this power. 0.5 would ignore how much a text says.
LENGTH_POWERS = (0.5, 0.3, 0.5)
# Added to a vector's relative size, so that one known feature in a strange text does not speak for all of it.
MIN_SIZE = 0.02
# By family. A word stands beside a dozen n-grams of its own letters, and would be drowned by them.
EMPHASIS = np.array([3 if family in (Family.WORD, Family.WORD_PAIR) else 1 for family in Family], np.float32)
# One disguised character breaks these, so the last SVM does without them.
FRAGILE_FAMILIES = (Family.PAIR, Family.TRIPLE, Family.WORD_PAIR, Family.UNORDERED_PAIR)
IS_STURDY = np.array([family not in FRAGILE_FAMILIES for family in Family])

# The columns of evidence: the models' margins and other totals, two columns for each family, then the text's shape.
VOTERS = 1 + SVMS
KNOWN_SHARES = 13
FAMILY_WEIGHTS = KNOWN_SHARES + FAMILIES
SHAPES = FAMILY_WEIGHTS + FAMILIES
COLUMNS = SHAPES + SHAPE_COLUMNS


class Evidence(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    is_familiar: np.ndarray  # most of the text's characters are known
    is_blank: np.ndarray
    peak: np.ndarray  # the most that any stretch of the text adds to the SVMs' margins
    columns: np.ndarray  # float32 [text, column]


def likelihoods_and_scales(
    keys: np.ndarray, counts: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """Each feature's log-likelihood in spam and in ham, and its squared value in each SVM; all 0 if it has no count."""
    spam, ham = counts.astype(np.float32)
    is_known = spam + ham > 0
    log_spam, log_ham = np.zeros((2, len(keys)), np.float32)
    log_spam[is_known], log_ham[is_known] = (lgdnbf.log_likelihoods(side[is_known]) for side in (spam, ham))
    rarity = (np.log(np.float32(totals.sum() + 1) / (spam + ham + 1)) + 1) * is_known
    families = keys & FAMILY_MASK
    # Each SVM has its own idea of which features matter, so they make different mistakes.
    scales = (
        rarity**2 * EMPHASIS.take(families),
        _second_scale(log_spam, log_ham, families),
        np.sqrt(np.abs(log_spam - log_ham)) * IS_STURDY.take(families),
    )
    return log_spam, log_ham, scales


def _second_scale(log_spam: Any, log_ham: Any, family: Any) -> Any:
    return abs(log_spam - log_ham) * EMPHASIS[family]


def length_factor(size: Any, typical_size: Any, power: Any) -> Any:
    """What a vector of this squared length is multiplied by; a typical one comes out with length 1."""
    return (size / typical_size + MIN_SIZE) ** -power / np.sqrt(typical_size)


_compiled_length_factor, _compiled_second_scale = inner(length_factor), inner(_second_scale)


class LinearModels(NamedTuple):
    table: np.ndarray
    biases: np.ndarray
    typical_sizes: np.ndarray


def lay_out(linear: Linear, rows: np.ndarray, size: int) -> LinearModels:
    """A table of `size` rows, with the features in the given ones and zeros in the rest."""
    log_spam, log_ham, scales = likelihoods_and_scales(linear.keys, linear.counts, linear.totals)
    table = aligned_zeros((size, TABLE_COLUMNS), np.float32)
    _fill(table, rows, (log_spam, log_ham, scales[0], scales[-1], *linear.weights.astype(np.float32, order="C")))
    return LinearModels(table, linear.biases, linear.typical_sizes)


@kernel
def _fill(table: np.ndarray, rows: np.ndarray, columns: tuple[np.ndarray, ...]) -> None:
    for feature, row in enumerate(rows):
        for column in range(len(columns)):
            table[row, LOG_SPAM + column] = columns[column][feature]


def margin_shares(models: LinearModels, keys: np.ndarray, distinct_keys: np.ndarray) -> np.ndarray:
    """What each of the looked-up keys adds to each SVM's margin, in a text that has the distinct ones."""
    own = models.table[distinct_keys >> FAMILY_BITS].T
    scales = own[FIRST_SCALE], _second_scale(own[LOG_SPAM], own[LOG_HAM], distinct_keys & FAMILY_MASK), own[LAST_SCALE]
    factors = length_factor(np.sum(scales, axis=1, dtype=float), models.typical_sizes, np.array(LENGTH_POWERS))
    return models.table[keys >> FAMILY_BITS, WEIGHT:] * factors


def weigh(models: LinearModels, features: Features) -> Evidence:
    """The evidence on texts whose features have been looked up in the vocabulary."""
    texts = len(features.shapes)
    (x, y, peak), (is_familiar, is_blank) = np.empty((3, texts)), np.empty((2, texts), bool)
    evidence = Evidence(x, y, is_familiar, is_blank, peak, np.empty((texts, COLUMNS), np.float32))
    evidence.columns[:, SHAPES:] = features.shapes
    _weigh(models, features.keys, features.bounds, evidence)
    return evidence


@kernel
def _weigh(models: LinearModels, keys: np.ndarray, bounds: np.ndarray, evidence: Evidence) -> None:
    x, y, is_familiar, is_blank, peak, columns = evidence
    tallies = np.empty(FAMILIES, np.int64)
    for text in range(len(x)):
        own_keys = keys[bounds[text] : bounds[text + 1]]
        for key in own_keys:
            prefetch(models.table, key >> FAMILY_BITS)
        found = weigh_text(models, own_keys, tallies, columns[text])
        x[text], y[text], is_familiar[text], is_blank[text], peak[text] = found


@inner
def weigh_text(
    models: LinearModels, keys: np.ndarray, tallies: np.ndarray, columns: np.ndarray
) -> tuple[float, float, bool, bool, np.float32]:
    """Fill the columns before SHAPES, and return the rest of the evidence. `tallies` is room for each family."""
    table, biases, typical_sizes = models
    # Scalars, which stay in registers.
    x = y = 0.0
    sum0 = sum1 = sum2 = size0 = size1 = size2 = high0 = low0 = high1 = low1 = stretch = peak = np.float32(0)
    unit0, unit1, unit2 = _unit(typical_sizes[0]), _unit(typical_sizes[1]), _unit(typical_sizes[2])
    family_weights = columns[FAMILY_WEIGHTS:SHAPES]
    tallies[:], family_weights[:] = 0, 0
    for key in keys:
        row, own_family = np.uint32(key >> FAMILY_BITS), np.uint32(key & FAMILY_MASK)
        weight0, weight1, weight2 = table[row, WEIGHT], table[row, WEIGHT + 1], table[row, WEIGHT + 2]
        log_spam, log_ham, scale0 = table[row, LOG_SPAM], table[row, LOG_HAM], table[row, FIRST_SCALE]
        x, y = x + log_spam, y + log_ham
        sum0, sum1, sum2 = sum0 + weight0, sum1 + weight1, sum2 + weight2
        size0, size2 = size0 + scale0, size2 + table[row, LAST_SCALE]
        size1 += _compiled_second_scale(log_spam, log_ham, own_family)
        high0, low0 = _higher(high0, weight0), _lower(low0, weight0)
        high1, low1 = _higher(high1, weight1), _lower(low1, weight1)
        # Kadane's algorithm: the keys are in the order of the text.
        stretch = _higher(stretch + (weight0 * unit0 + weight1 * unit1 + weight2 * unit2), np.float32(0))
        peak = _higher(peak, stretch)
        tallies[own_family] += 1 + (np.int64(scale0 > 0) << 32)  # all features below, the known ones above
        family_weights[own_family] += weight1

    length = len(keys) + 1
    factor1 = _compiled_length_factor(np.float64(size1), typical_sizes[1], LENGTH_POWERS[1])
    overall = (
        np.arcsinh((x - y) / 10),
        sum0 * _compiled_length_factor(np.float64(size0), typical_sizes[0], LENGTH_POWERS[0]) + biases[0],
        sum1 * factor1 + biases[1],
        sum2 * _compiled_length_factor(np.float64(size2), typical_sizes[2], LENGTH_POWERS[2]) + biases[2],
        (x - y) / length,
        size0 / length,
        size1 / length,
        size2 / length,
        np.float64(high0),
        np.float64(low0),
        np.float64(high1),
        np.float64(low1),
        np.float64(length),
    )
    for column in range(KNOWN_SHARES):
        columns[column] = overall[column]
    for family in range(FAMILIES):
        columns[KNOWN_SHARES + family] = (tallies[family] >> 32) / ((tallies[family] & 0xFFFFFFFF) + 1)
        family_weights[family] *= factor1
    characters = tallies[Family.CHARACTER.value] & 0xFFFFFFFF
    return x, y, 2 * (tallies[Family.CHARACTER.value] >> 32) > characters, characters == 0, peak


@inner
def _unit(typical_size: float) -> np.float32:
    """What a weight is multiplied by in a text of typical size."""
    return np.float32(1 / np.sqrt(typical_size))


# One instruction each, where the built-in max and min also look out for NaN.
@inner
def _higher(first: Any, second: Any) -> Any:
    return first if first > second else second


@inner
def _lower(first: Any, second: Any) -> Any:
    return first if first < second else second

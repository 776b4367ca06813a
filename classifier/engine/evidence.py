"""All the linear models in one pass over a text's features, and what the second layer reads of them."""

from typing import Any, NamedTuple

import numba
import numpy as np

from classifier.engine import lgdnbf
from classifier.engine.families import FAMILIES, FAMILY_BITS, FAMILY_MASK, Family
from classifier.engine.features import SHAPE_COLUMNS, Features
from classifier.engine.memory import LOOKAHEAD, aligned, prefetch
from classifier.engine.parameters import SVMS, Linear

# A feature's row in the table: 32 bytes, so that all the models cost one cache miss.
LOG_SPAM, LOG_HAM, WEIGHT, SCALE = 0, 1, 2, 2 + SVMS
TABLE_COLUMNS = SCALE + SVMS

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
    columns: np.ndarray  # float32 [text, column]


def feature_table(keys: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The table without the SVMs' weights. Row 0, and the row of a feature with no count, is all zeros."""
    spam, ham = counts.astype(np.float32)
    is_known = spam + ham > 0
    log_spam, log_ham = np.zeros((2, len(keys)), np.float32)
    log_spam[is_known], log_ham[is_known] = (lgdnbf.log_likelihoods(side[is_known]) for side in (spam, ham))
    rarity = (np.log(np.float32(totals.sum() + 1) / (spam + ham + 1)) + 1) * is_known
    leaning = np.abs(log_spam - log_ham)
    families = keys & FAMILY_MASK
    emphasis, is_sturdy = EMPHASIS.take(families), IS_STURDY.take(families)
    # Each SVM has its own idea of which features matter, so they make different mistakes.
    scales = (rarity**2 * emphasis, leaning * emphasis, np.sqrt(leaning) * is_sturdy)
    table = np.zeros((len(keys) + 1, TABLE_COLUMNS), np.float32)
    table[1:, LOG_SPAM], table[1:, LOG_HAM] = log_spam, log_ham
    for svm, scale in enumerate(scales):
        table[1:, SCALE + svm] = scale
    return table


@numba.njit(cache=True, nogil=True)
def length_factor(size: Any, typical_size: float, power: float) -> Any:
    """What a vector of this squared length is multiplied by; a typical one comes out with length 1."""
    return (size / typical_size + MIN_SIZE) ** -power / np.sqrt(typical_size)


class LinearModels:
    def __init__(self, linear: Linear) -> None:
        self.table = aligned(feature_table(linear.keys, linear.counts, linear.totals))
        self.table[1:, WEIGHT:SCALE] = linear.weights.T
        self._linear = linear

    def weigh(self, features: Features) -> Evidence:
        """The evidence on texts whose features have been looked up in the vocabulary."""
        return Evidence(*_weigh(*features, self.table, self._linear.biases, self._linear.typical_sizes))

    def shares(self, rows: np.ndarray, features: Features) -> np.ndarray:
        """What each of these rows adds to each SVM's margin, in a text that has these features."""
        sizes = self.table[features.keys >> FAMILY_BITS, SCALE:].sum(axis=0, dtype=float)
        factors = list(map(length_factor, sizes, self._linear.typical_sizes, LENGTH_POWERS))
        return self.table[rows, WEIGHT:SCALE] * factors


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh(
    keys: np.ndarray,
    bounds: np.ndarray,
    shapes: np.ndarray,
    table: np.ndarray,
    biases: np.ndarray,
    typical_sizes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    texts = len(bounds) - 1
    xs, ys, is_familiar, is_blank = (
        np.empty(texts),
        np.empty(texts),
        np.empty(texts, np.bool_),
        np.empty(texts, np.bool_),
    )
    columns = np.empty((texts, COLUMNS), np.float32)
    tallies, family_weights = np.empty(FAMILIES, np.int64), np.empty(FAMILIES, np.float32)
    for text in range(texts):
        # Scalars, which stay in registers.
        x = y = 0.0
        sum0 = sum1 = sum2 = size0 = size1 = size2 = high0 = low0 = high1 = low1 = np.float32(0)
        for family in range(FAMILIES):
            tallies[family], family_weights[family] = 0, 0
        for index in range(bounds[text], bounds[text + 1]):
            if index + LOOKAHEAD < len(keys):
                prefetch(table, keys[np.uint64(index + LOOKAHEAD)] >> FAMILY_BITS)
            key = keys[np.uint64(index)]
            row, own_family = np.uint32(key >> FAMILY_BITS), np.uint32(key & FAMILY_MASK)
            weight0, weight1, scale0 = table[row, WEIGHT], table[row, WEIGHT + 1], table[row, SCALE]
            x, y = x + table[row, LOG_SPAM], y + table[row, LOG_HAM]
            sum0, sum1, sum2 = sum0 + weight0, sum1 + weight1, sum2 + table[row, WEIGHT + 2]
            size0, size1, size2 = size0 + scale0, size1 + table[row, SCALE + 1], size2 + table[row, SCALE + 2]
            high0, low0, high1, low1 = max(high0, weight0), min(low0, weight0), max(high1, weight1), min(low1, weight1)
            tallies[own_family] += 1 + (np.int64(scale0 > 0) << 32)  # all features below, the known ones above
            family_weights[own_family] += weight1

        length = bounds[text + 1] - bounds[text] + 1
        factor1 = length_factor(np.float64(size1), typical_sizes[1], LENGTH_POWERS[1])
        overall = (
            np.arcsinh((x - y) / 10),
            sum0 * length_factor(np.float64(size0), typical_sizes[0], LENGTH_POWERS[0]) + biases[0],
            sum1 * factor1 + biases[1],
            sum2 * length_factor(np.float64(size2), typical_sizes[2], LENGTH_POWERS[2]) + biases[2],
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
            columns[text, column] = overall[column]
        for family in range(FAMILIES):
            columns[text, KNOWN_SHARES + family] = (tallies[family] >> 32) / ((tallies[family] & 0xFFFFFFFF) + 1)
            columns[text, FAMILY_WEIGHTS + family] = family_weights[family] * factor1
        for column in range(SHAPE_COLUMNS):
            columns[text, SHAPES + column] = shapes[text, column]
        known, characters = divmod(tallies[Family.CHARACTER.value], 1 << 32)
        xs[text], ys[text], is_familiar[text], is_blank[text] = x, y, 2 * known > characters, characters == 0
    return xs, ys, is_familiar, is_blank, columns

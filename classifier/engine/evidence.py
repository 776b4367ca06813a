"""All the linear models in one pass over a text's features, and what the second layer reads of them."""

from typing import NamedTuple

import numba
import numpy as np

from classifier.engine import lgdnbf
from classifier.engine.families import FAMILIES, FAMILY_BITS, FAMILY_MASK, Family
from classifier.engine.features import Features
from classifier.engine.memory import LOOKAHEAD, aligned_zeros, prefetch
from classifier.engine.parameters import SVMS, Linear

# A feature's row in the table: 32 bytes, so that all the models cost one cache miss.
LOG_SPAM, LOG_HAM, WEIGHT, SCALE = 0, 1, 2, 2 + SVMS
TABLE_COLUMNS = SCALE + SVMS

# A text's vector is divided by its squared length to this power. 0.5 would ignore how much a text says.
LENGTH_POWERS = np.array([0.5, 0.3, 0.5])
# Added to a vector's relative size, so that one known feature in a strange text does not speak for all of it.
MIN_SIZE = 0.02
WORD_FAMILIES, WORD_EMPHASIS = (Family.WORD, Family.WORD_PAIR), 3
# One disguised character breaks these, so the last SVM does without them.
FRAGILE_FAMILIES = (Family.PAIR, Family.TRIPLE, Family.WORD_PAIR, Family.UNORDERED_PAIR)
VOTERS = 1 + SVMS


class Evidence(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    is_familiar: np.ndarray  # most of the text's characters are known
    is_blank: np.ndarray
    columns: np.ndarray  # float32 [text, column]; the first VOTERS columns are the linear models' margins


def feature_table(keys: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The table without the SVMs' weights. Row 0, and the row of a feature with no count, is all zeros."""
    table = aligned_zeros(len(keys) + 1, TABLE_COLUMNS)
    known = np.flatnonzero(counts.any(axis=0))
    spam, ham = counts[:, known].astype(np.float32)
    log_spam, log_ham = lgdnbf.log_likelihoods(spam), lgdnbf.log_likelihoods(ham)
    rarity = np.log(np.float32(totals.sum() + 1) / (spam + ham + 1)) + 1
    leaning = np.abs(log_spam - log_ham)
    families = keys[known] & FAMILY_MASK
    # A word stands beside a dozen n-grams of its own letters, and would be drowned by them.
    emphasis = np.where(np.isin(families, WORD_FAMILIES), np.float32(WORD_EMPHASIS), np.float32(1))
    # Each SVM has its own idea of which features matter, so they make different mistakes.
    scales = (rarity**2 * emphasis, leaning * emphasis, np.sqrt(leaning) * ~np.isin(families, FRAGILE_FAMILIES))
    table[known + 1] = np.column_stack([log_spam, log_ham, np.zeros((len(known), SVMS), np.float32), *scales])
    return table


def length_factors(sizes: np.ndarray, typical_sizes: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """What a vector of this squared length is multiplied by; a typical one comes out with length 1."""
    return (sizes / typical_sizes + MIN_SIZE) ** -powers / np.sqrt(typical_sizes)


class LinearModels:
    def __init__(self, linear: Linear) -> None:
        self.table = feature_table(linear.keys, linear.counts, linear.totals)
        self.table[1:, WEIGHT:SCALE] = linear.weights.T
        self._linear = linear

    def weigh(self, features: Features) -> Evidence:
        """The evidence on texts whose features have been looked up in the vocabulary."""
        sums, extremes, families = add_up(features.keys, features.bounds, self.table)
        x, y = sums[:, LOG_SPAM], sums[:, LOG_HAM]
        factors = self.factors(sums)
        present, known, weight = families[:, :, 0], families[:, :, 1], families[:, :, 2]
        size = present.sum(axis=1, keepdims=True) + 1
        leaning = (x - y)[:, None]
        columns = (
            np.arcsinh(leaning / 10),
            sums[:, WEIGHT:SCALE] * factors + self._linear.biases,
            leaning / size,
            sums[:, SCALE:] / size,
            extremes,
            known / (present + 1),
            weight * factors[:, 1:2],
            features.shapes,
            size,
        )
        characters = present[:, Family.CHARACTER]
        is_familiar = known[:, Family.CHARACTER] > characters / 2
        return Evidence(x, y, is_familiar, characters == 0, np.concatenate(columns, axis=1, dtype=np.float32))

    def factors(self, sums: np.ndarray) -> np.ndarray:
        return length_factors(sums[:, SCALE:], self._linear.typical_sizes, LENGTH_POWERS)


@numba.njit(cache=True, nogil=True)
def add_up(keys: np.ndarray, bounds: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each text: the sum of each column, the extreme weights, and by family the count, known count and weight."""
    texts = len(bounds) - 1
    sums = np.zeros((texts, TABLE_COLUMNS), np.float64)
    extremes = np.zeros((texts, 4), np.float32)
    families = np.zeros((texts, FAMILIES, 3), np.float32)
    for text in range(texts):
        x = y = 0.0
        weight0 = weight1 = weight2 = scale0 = scale1 = scale2 = high0 = low0 = high1 = low1 = np.float32(0)
        for index in range(bounds[text], bounds[text + 1]):
            prefetch(table, keys[np.uint64(min(index + LOOKAHEAD, len(keys) - 1))] >> FAMILY_BITS)
            key = keys[np.uint64(index)]
            row, family = np.uint32(key >> FAMILY_BITS), np.uint32(key & FAMILY_MASK)
            first, second = table[row, WEIGHT], table[row, WEIGHT + 1]
            x, y = x + table[row, LOG_SPAM], y + table[row, LOG_HAM]
            weight0, weight1, weight2 = weight0 + first, weight1 + second, weight2 + table[row, WEIGHT + 2]
            scale0 += table[row, SCALE]
            scale1 += table[row, SCALE + 1]
            scale2 += table[row, SCALE + 2]
            high0, low0, high1, low1 = max(high0, first), min(low0, first), max(high1, second), min(low1, second)
            families[text, family, 0] += np.float32(1)
            families[text, family, 1] += min(table[row, SCALE], np.float32(1))  # a known feature's rarity is 1 or more
            families[text, family, 2] += second
        for column, total in enumerate((weight0, weight1, weight2, scale0, scale1, scale2)):
            sums[text, WEIGHT + column] = total
        sums[text, LOG_SPAM], sums[text, LOG_HAM] = x, y
        extremes[text, 0], extremes[text, 1], extremes[text, 2], extremes[text, 3] = high0, low0, high1, low1
    return sums, extremes, families

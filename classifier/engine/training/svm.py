"""A linear SVM with squared hinge loss, by dual coordinate descent (Hsieh et al. 2008).

Features are present or absent and are scaled on the fly, so every fold and every SVM reads one shared matrix.
"""

from typing import NamedTuple

import numpy as np

from classifier.engine.evidence import length_factor
from classifier.engine.families import FAMILY_BITS
from classifier.engine.features import Features
from classifier.engine.memory import CACHE_LINE, aligned_zeros, prefetch
from lexicon.engine.jit import kernel

EPOCHS = 6
BIAS_SCALE = 0.1


class Loss(NamedTuple):
    cost: float
    max_error: float = 100.0  # a sample that misses its margin by more pulls no harder, as it may be mislabelled


class Svm(NamedTuple):
    weights: np.ndarray  # by feature, with its value multiplied in
    bias: float
    typical_size: float


def fit_svm(
    features: Features,
    samples: np.ndarray,
    is_positive: np.ndarray,
    weights: np.ndarray,
    loss: Loss,
    scales: np.ndarray,
    variances: np.ndarray,
    power: float,
) -> Svm:
    """`is_positive` and `weights` have an item for each of the `samples`, `scales` and `variances` for each feature.

    A feature's variance is its squared value. Its scale is what it adds to the length by which a text is divided.
    """
    starts, ends = features.bounds[samples], features.bounds[samples + 1]
    table = aligned_zeros((len(scales) + 1, 2), np.float32)  # side by side, for one cache miss
    table[1:, 0], table[1:, 1] = scales, variances
    sizes, squared_lengths = _sums(features.keys, starts, ends, table)
    table[:, 0] = 0  # from here on, the weight
    typical_size = max(float(sizes.mean()) if len(sizes) else 0, 1e-3)
    factors = length_factor(sizes, typical_size, power)
    signs, slack = np.where(is_positive, 1.0, -1.0), 0.5 / loss.cost / weights.astype(float)
    curvature = squared_lengths * factors**2 + BIAS_SCALE + slack
    terms = (signs, factors, slack, curvature, loss.max_error / slack)
    duals, bias = np.zeros(len(samples)), 0.0
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = random.permutation(len(samples))
        bias = _descend(features.keys, starts, ends, order, terms, duals, table, bias)
    return Svm(table[1:, 0], bias, typical_size)


@kernel(fastmath=True)
def _sums(keys: np.ndarray, starts: np.ndarray, ends: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Each of the table's two columns, summed over each sample's features."""
    sums = np.zeros((2, len(starts)))
    for sample in range(len(starts)):
        first = second = np.float32(0)
        for key in keys[starts[sample] : ends[sample]]:
            row = np.uint32(key >> FAMILY_BITS)
            first, second = first + table[row, 0], second + table[row, 1]
        sums[0, sample], sums[1, sample] = first, second
    return sums


@kernel(fastmath=True)
def _descend(
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    order: np.ndarray,
    terms: tuple[np.ndarray, ...],
    duals: np.ndarray,
    table: np.ndarray,
    bias: float,
) -> float:
    signs, factors, slack, curvature, max_duals = terms
    for turn, sample in enumerate(order):
        coming = order[min(turn + 2, len(order) - 1)]
        for index in range(starts[coming], min(ends[coming], starts[coming] + 512), CACHE_LINE // keys.itemsize):
            prefetch(keys, index)
        own_keys = keys[starts[sample] : ends[sample]]
        total = np.float32(0)
        for key in own_keys:
            total += table[np.uint32(key >> FAMILY_BITS), 0]
        gradient = signs[sample] * (total * factors[sample] + bias) - 1 + slack[sample] * duals[sample]
        change = min(max(-gradient / curvature[sample], -duals[sample]), max_duals[sample] - duals[sample])
        if change != 0:
            duals[sample] += change
            bias += change * signs[sample] * BIAS_SCALE
            step = np.float32(change * signs[sample] * factors[sample])
            for key in own_keys:
                row = np.uint32(key >> FAMILY_BITS)
                table[row, 0] += step * table[row, 1]
    return bias

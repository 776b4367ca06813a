"""A linear SVM with squared hinge loss, by dual coordinate descent (Hsieh et al. 2008).

Features are present or absent and are scaled on the fly, so every fold and every SVM reads one shared matrix.
"""

from typing import NamedTuple

import numba
import numpy as np

from classifier.engine.evidence import length_factor
from classifier.engine.families import FAMILY_BITS
from classifier.engine.features import Features
from classifier.engine.memory import CACHE_LINE, aligned_zeros, prefetch

EPOCHS = 6
BIAS_SCALE = 0.1


class Svm(NamedTuple):
    weights: np.ndarray  # by row, with the scale multiplied in
    bias: float
    typical_size: float


def fit_svm(
    features: Features,
    samples: np.ndarray,
    is_positive: np.ndarray,
    costs: np.ndarray,
    scales: np.ndarray,
    power: float,
) -> Svm:
    """`scales` has each row's squared value; `is_positive` and `costs` have an item for each of the `samples`."""
    table = aligned_zeros((len(scales), 2), np.float32)  # weight and scale side by side, for one cache miss
    table[:, 1] = scales
    starts, ends = features.bounds[samples], features.bounds[samples + 1]
    sizes = _sizes(features.keys, starts, ends, table)
    typical_size = max(float(sizes.mean()) if len(sizes) else 0, 1e-3)
    factors = length_factor(sizes, typical_size, power)
    signs, slack = np.where(is_positive, 1.0, -1.0), 0.5 / costs.astype(float)
    curvature = sizes * factors**2 + BIAS_SCALE + slack
    duals, bias = np.zeros(len(samples)), 0.0
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = random.permutation(len(samples))
        bias = _descend(features.keys, starts, ends, order, signs, factors, slack, curvature, duals, table, bias)
    return Svm(table[:, 0], bias, typical_size)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sizes(keys: np.ndarray, starts: np.ndarray, ends: np.ndarray, table: np.ndarray) -> np.ndarray:
    sizes = np.zeros(len(starts))
    for sample in range(len(starts)):
        size = np.float32(0)
        for key in keys[starts[sample] : ends[sample]]:
            size += table[np.uint32(key >> FAMILY_BITS), 1]
        sizes[sample] = size
    return sizes


@numba.njit(cache=True, nogil=True, fastmath=True)
def _descend(
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    order: np.ndarray,
    signs: np.ndarray,
    factors: np.ndarray,
    slack: np.ndarray,
    curvature: np.ndarray,
    duals: np.ndarray,
    table: np.ndarray,
    bias: float,
) -> float:
    for turn, sample in enumerate(order):
        coming = order[min(turn + 2, len(order) - 1)]
        for index in range(starts[coming], min(ends[coming], starts[coming] + 512), CACHE_LINE // keys.itemsize):
            prefetch(keys, index)
        own_keys = keys[starts[sample] : ends[sample]]
        total = np.float32(0)
        for key in own_keys:
            total += table[np.uint32(key >> FAMILY_BITS), 0]
        gradient = signs[sample] * (total * factors[sample] + bias) - 1 + slack[sample] * duals[sample]
        change = max(-gradient / curvature[sample], -duals[sample])
        if change != 0:
            duals[sample] += change
            bias += change * signs[sample] * BIAS_SCALE
            step = np.float32(change * signs[sample] * factors[sample])
            for key in own_keys:
                row = np.uint32(key >> FAMILY_BITS)
                table[row, 0] += step * table[row, 1]
    return bias

"""What training learns: plain arrays, which the model file stores as they are."""

from dataclasses import dataclass

import numpy as np

SVMS = 3
TREE_DEPTH = 5


class ModelError(ValueError):
    """A model file is damaged, or of a format that this version cannot read."""


def _require(condition: bool, part: str) -> None:
    # The compiled loops do not check their indices.
    if not condition:
        raise ModelError(f"The model's {part} do not fit together.")


@dataclass(frozen=True)
class Spelling:
    """What undoes disguises. The samples' common characters are numbered from 1, and 0 is any other."""

    characters: np.ndarray  # [number]: the code point
    numbers: np.ndarray  # [code point]; empty if the samples had too little Chinese
    surprisals: np.ndarray  # [number]
    affinities: np.ndarray  # [number, the next one's number]
    options: np.ndarray  # [code point, option]: the number that it may stand for, and at what cost
    split_starts: np.ndarray  # [code point of a first part]: where its splits begin
    splits: np.ndarray  # [split]: the second part, the third or 0, and the number of the whole

    def __post_init__(self) -> None:
        size, points = len(self.characters), len(self.numbers)
        _require(self.affinities.shape == (size, size) and len(self.surprisals) == size, "characters")
        _require(len(self.options) == points == len(self.split_starts) - 1, "disguises")


@dataclass(frozen=True)
class Linear:
    """Naive Bayes and the SVMs, with a row for each feature."""

    keys: np.ndarray
    counts: np.ndarray  # [spam or ham, feature]: the samples that have it
    totals: np.ndarray  # [spam or ham]: all samples
    weights: np.ndarray  # [SVM, feature]
    biases: np.ndarray  # [SVM]
    typical_sizes: np.ndarray  # [SVM]: the mean squared length of a sample's vector

    def __post_init__(self) -> None:
        features = len(self.keys)
        _require(self.keys.dtype == np.uint32 and bool((self.keys[1:] > self.keys[:-1]).all()), "features")
        _require(self.counts.shape == (2, features) and self.weights.shape == (SVMS, features), "weights")


@dataclass(frozen=True)
class Stacker:
    """A weighted vote of the linear models, corrected by boosted trees. The trees are complete, level by level."""

    vote: np.ndarray  # a weight for naive Bayes and for each SVM, then the intercept
    columns: np.ndarray  # [tree, node]: the column of evidence that the node reads
    cuts: np.ndarray  # [tree, node]: go right at or above it
    leaves: np.ndarray  # [tree, leaf]

    def __post_init__(self) -> None:
        trees = len(self.leaves)
        nodes = (trees, 2**TREE_DEPTH - 1)
        _require(self.columns.shape == self.cuts.shape == nodes and self.leaves.shape == (trees, nodes[1] + 1), "trees")


@dataclass(frozen=True)
class Categories:
    """One linear model for each category of spam, on a part of the vocabulary."""

    names: np.ndarray
    rows: np.ndarray
    weights: np.ndarray  # [index into rows, category]

    def __post_init__(self) -> None:
        _require(self.weights.shape == (len(self.rows), len(self.names)), "categories")


@dataclass(frozen=True)
class Safeguards:
    """For texts that are too short or too long for the layers to judge alone."""

    small_talk: np.ndarray  # the phrases that pass
    lengths: np.ndarray  # of a passage, and of the longest text that is not read in passages
    peak_limit: np.ndarray  # one number; infinite if it is not known, and only then are passages read

    def __post_init__(self) -> None:
        _require(self.lengths.shape == (2,) and 0 < self.lengths[0] <= self.lengths[1], "lengths")
        _require(self.peak_limit.shape == (), "limits")


@dataclass(frozen=True)
class Unseen:
    """One sample of each group of near-duplicates, as scored by layers that had not learned from that group."""

    is_spam: np.ndarray
    x: np.ndarray
    y: np.ndarray
    log_odds: np.ndarray
    is_familiar: np.ndarray

    def __post_init__(self) -> None:
        _require(len({array.shape for array in vars(self).values()}) == 1, "unseen samples")


@dataclass(frozen=True)
class HeldOut:
    """For every sample, by sorted fingerprint: whether it was taken for spam while it was held out."""

    fingerprints: np.ndarray
    called_spam: np.ndarray


@dataclass(frozen=True)
class Parameters:
    spelling: Spelling
    linear: Linear
    stacker: Stacker
    categories: Categories
    safeguards: Safeguards
    unseen: Unseen
    held_out: HeldOut

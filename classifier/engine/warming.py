"""Compiles the scoring loops ahead of the first message."""

import numpy as np

from classifier.engine.budget import Budget
from classifier.engine.model import Model
from classifier.engine.parameters import (
    SVMS,
    TREE_DEPTH,
    Categories,
    HeldOut,
    Linear,
    Parameters,
    Safeguards,
    Spelling,
    Stacker,
    Unseen,
)


def warm_up() -> None:
    """Takes some seconds after an install or upgrade, and otherwise only loads what is compiled."""
    model = Model(_untrained_parameters())
    model.score(["门神"], model.thresholds(Budget()))
    model.clues("门神")


def _untrained_parameters() -> Parameters:
    """Code is compiled for its arrays' types, so these are the types that training gives."""
    zeros, nodes, labels = np.zeros, 2**TREE_DEPTH - 1, np.array([True, False])
    return Parameters(
        Spelling(
            characters=zeros(1, np.uint32),
            numbers=zeros(0, np.uint16),
            surprisals=zeros(1, np.uint8),
            affinities=zeros((1, 1), np.uint8),
            options=zeros((0, 1, 2), np.uint16),
            split_starts=zeros(1, np.uint32),
            splits=zeros((0, 3), np.uint32),
        ),
        Linear(zeros(0, np.uint32), zeros((2, 0)), np.ones(2, int), zeros((SVMS, 0)), zeros(SVMS), np.ones(SVMS)),
        Stacker(zeros(SVMS + 2), zeros((0, nodes), np.uint8), zeros((0, nodes), "f4"), zeros((0, nodes + 1), "f4")),
        Categories(zeros(0, str), zeros(0, np.uint32), zeros((0, 0))),
        Safeguards(zeros(0, str), np.array([100, 100]), np.array(1.0)),
        Unseen(labels, zeros(2), zeros(2), zeros(2), labels),
        HeldOut(zeros(0), zeros(0)),
    )

"""Fits the second layer on evidence that the linear models gave for samples they had not seen."""

import json

import numpy as np
import xgboost
from scipy.optimize import minimize
from scipy.special import expit

from classifier.engine.evidence import VOTERS
from classifier.engine.parameters import TREE_DEPTH, Stacker
from classifier.engine.stacker import CERTAIN_VOTE

# With a handful of samples the vote stays near this one, whose intercept lets a text with no evidence pass.
PRIOR_VOTE = np.array([0.3, 1.5, 1.5, 0.5, -0.5])
PRIOR_STRENGTH = 3.0
MIN_VOTE = 0.02
MIN_SAMPLES_FOR_TREES = 1000
BINS = 64
TREES = 100
BOOSTING = {
    "objective": "binary:logistic",
    "max_depth": TREE_DEPTH,
    "learning_rate": 0.12,
    "reg_lambda": 20,
    "min_split_loss": 2,
    "colsample_bynode": 0.4,
    "max_bin": BINS,
    "nthread": 1,
}


def fit_stacker(columns: np.ndarray, is_spam: np.ndarray) -> Stacker:
    vote, votes = fit_vote(columns, is_spam)
    doubtful = np.flatnonzero(np.abs(votes) < CERTAIN_VOTE)
    trees = []
    if len(doubtful) >= MIN_SAMPLES_FOR_TREES:
        inputs = np.column_stack([columns[doubtful], votes[doubtful].astype(np.float32)])
        data = xgboost.QuantileDMatrix(inputs, is_spam[doubtful], base_margin=votes[doubtful], max_bin=BINS, nthread=1)
        booster = xgboost.train(BOOSTING, data, TREES)
        trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    return Stacker(vote, *_complete(trees))


def fit_vote(columns: np.ndarray, is_spam: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression in which no model counts against its own opinion: its weights, and each sample's vote."""
    margins = np.column_stack([columns[:, :VOTERS], np.ones(len(columns))])
    signed = margins * np.where(is_spam, 1, -1)[:, None]

    def loss_and_gradient(vote: np.ndarray) -> tuple[float, np.ndarray]:
        agreement, drift = signed @ vote, vote - PRIOR_VOTE
        loss = np.logaddexp(0, -agreement).sum() + PRIOR_STRENGTH / 2 * drift @ drift
        return loss, PRIOR_STRENGTH * drift - expit(-agreement) @ signed

    bounds = [(MIN_VOTE, None)] * VOTERS + [(None, None)]
    vote = minimize(loss_and_gradient, PRIOR_VOTE, jac=True, bounds=bounds).x
    return vote, margins @ vote


def _complete(trees: list[dict]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """XGBoost's trees as complete ones: below an early leaf, every text goes left."""
    inner = 2**TREE_DEPTH - 1
    columns = np.zeros((len(trees), inner), np.uint8)
    cuts = np.full((len(trees), inner), np.inf, np.float32)
    leaves = np.zeros((len(trees), inner + 1), np.float32)
    for index, tree in enumerate(trees):
        pending = [(0, 0)]
        while pending:
            source, node = pending.pop()
            value = tree["split_conditions"][source]  # of a leaf, its output
            if node >= inner:
                leaves[index, node - inner] = value
            elif tree["left_children"][source] < 0:
                pending.append((source, 2 * node + 1))
            else:
                columns[index, node], cuts[index, node] = tree["split_indices"][source], value
                pending += [
                    (tree["left_children"][source], 2 * node + 1),
                    (tree["right_children"][source], 2 * node + 2),
                ]
    return columns, cuts, leaves

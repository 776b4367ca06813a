"""Naive Bayes as line geometry: a message is a point, and the classifier is the line X + Z = Y."""

import math
from typing import Any

import numpy as np

ZONES = ("ham", "risk", "spam")
RISK_ZONE = ZONES.index("risk")


def log_likelihoods(counts: np.ndarray) -> np.ndarray:
    """log P(feature | class) from the class's count of each feature, with Laplace's smoothing."""
    smoothed = counts + np.float32(1)
    return np.log(smoothed / smoothed.sum())


def log_prior_odds(spam: float, ham: float) -> float:
    """Z = log P(spam) / P(ham)."""
    return math.log(spam / ham)


def signed_distance(x: Any, y: Any, z: float) -> Any:
    """The distance to the line, positive on the spam side."""
    return (x + z - y) / math.sqrt(2)


def zones(distance: Any, rfs: float, rfh: float) -> Any:
    """Each signed distance's index into ZONES."""
    return RISK_ZONE + (distance > rfs) - (distance < -rfh)


def rfs_for_cost(cost: float) -> float:
    """The RFS that makes minimum-risk mode equal naive Bayes with λ = `cost`, the price of blocking one ham."""
    return math.log(cost) / math.sqrt(2)

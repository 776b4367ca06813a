"""The second layer: from the linear models' evidence to calibrated log-odds of spam."""

import numba
import numpy as np

from classifier.engine.evidence import VOTERS, Evidence
from classifier.engine.parameters import TREE_DEPTH, Stacker

BLANK_LOG_ODDS = -10.0


def log_odds(stacker: Stacker, evidence: Evidence) -> np.ndarray:
    columns, votes = with_votes(stacker.vote, evidence.columns)
    corrected = votes + _sum_trees(columns, stacker.columns, stacker.cuts, stacker.leaves)
    return np.where(evidence.is_blank, BLANK_LOG_ODDS, corrected)


def with_votes(vote: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that the trees read, and the weighted vote, which is the last of them."""
    # Not a matrix product, whose rounding would depend on the size of the batch.
    votes = (columns[:, :VOTERS] * vote[:-1]).sum(axis=1) + vote[-1]
    return np.concatenate([columns, votes[:, None]], axis=1, dtype=np.float32), votes


@numba.njit(cache=True, nogil=True)
def _sum_trees(evidence: np.ndarray, columns: np.ndarray, cuts: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(evidence))
    for text in range(len(evidence)):
        total = 0.0
        for tree in range(len(leaves)):
            node = np.uint32(0)
            for _ in range(TREE_DEPTH):
                node = np.uint32(2 * node + 1 + (evidence[text, columns[tree, node]] >= cuts[tree, node]))
            total += leaves[tree, np.uint32(node - (2**TREE_DEPTH - 1))]
        totals[text] = total
    return totals

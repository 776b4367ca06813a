"""The second layer: from the linear models' evidence to calibrated log-odds of spam."""

import numba
import numpy as np

from classifier.engine.evidence import COLUMNS, VOTERS, Evidence
from classifier.engine.parameters import TREE_DEPTH, Stacker

BLANK_LOG_ODDS = -10.0
# The trees correct only a vote that is nearer to even odds than this, and fade out over the last unit.
CERTAIN_VOTE = 7.0


def log_odds(stacker: Stacker, evidence: Evidence) -> np.ndarray:
    result, doubtful, columns = count_votes(stacker.vote, evidence.columns)
    _correct(result, doubtful, columns, stacker.columns, stacker.cuts, stacker.leaves)
    result[evidence.is_blank] = BLANK_LOG_ODDS
    return result


@numba.njit(cache=True, nogil=True)
def count_votes(vote: np.ndarray, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every text's vote, the texts left in doubt, and what the trees read of those: their evidence and vote."""
    votes, doubtful = np.empty(len(evidence)), np.empty(len(evidence), np.int64)
    inputs = np.empty((len(evidence), COLUMNS + 1), np.float32)
    size = 0
    for text in range(len(evidence)):
        votes[text] = vote[VOTERS]
        for voter in range(VOTERS):
            votes[text] += vote[voter] * evidence[text, voter]
        if abs(votes[text]) < CERTAIN_VOTE:
            for column in range(COLUMNS):
                inputs[size, column] = evidence[text, column]
            inputs[size, COLUMNS], doubtful[size] = votes[text], text
            size += 1
    return votes, doubtful[:size], inputs[:size]


@numba.njit(cache=True, nogil=True)
def _correct(
    votes: np.ndarray,
    doubtful: np.ndarray,
    inputs: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
    leaves: np.ndarray,
) -> None:
    nodes = np.empty(len(leaves), np.uint32)
    for index, text in enumerate(doubtful):
        # Level by level through all trees, so that no step waits for the one before it.
        nodes[:] = 0
        own = inputs[index]
        for _ in range(TREE_DEPTH):
            for tree in range(len(leaves)):
                node = nodes[tree]
                nodes[tree] = 2 * node + 1 + (own[columns[tree, node]] >= cuts[tree, node])
        total = 0.0
        for tree in range(len(leaves)):
            total += leaves[tree, np.uint32(nodes[tree] - (2**TREE_DEPTH - 1))]
        votes[text] += total * min(1.0, CERTAIN_VOTE - abs(votes[text]))

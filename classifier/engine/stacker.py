"""The second layer: from the linear models' evidence to calibrated log-odds of spam."""

import numpy as np

from classifier.engine.evidence import COLUMNS, VOTERS, Evidence
from classifier.engine.parameters import TREE_DEPTH, Stacker
from lexicon.engine.jit import inner, kernel

BLANK_LOG_ODDS = -10.0
# The trees correct only a vote that is nearer to even odds than this, and fade out over the last unit.
CERTAIN_VOTE = 7.0


StackerTables = tuple[np.ndarray, ...]


def stacker_tables(stacker: Stacker) -> StackerTables:
    """The stacker as compiled code takes it."""
    return tuple(vars(stacker).values())


def log_odds(stacker: Stacker, evidence: Evidence) -> np.ndarray:
    result = _judge_all(stacker_tables(stacker), np.pad(evidence.columns, ((0, 0), (0, 1))))
    return np.where(evidence.is_blank, BLANK_LOG_ODDS, result)


@kernel
def _judge_all(stacker: StackerTables, inputs: np.ndarray) -> np.ndarray:
    result, nodes = np.empty(len(inputs)), np.empty(len(stacker[-1]), np.uint32)
    for text in range(len(inputs)):
        result[text] = judge(stacker, inputs[text], nodes)
    return result


@inner
def count_vote(vote: np.ndarray, columns: np.ndarray) -> float:
    total = vote[VOTERS]
    for voter in range(VOTERS):
        total += vote[voter] * columns[voter]
    return total


@inner
def judge(stacker: StackerTables, inputs: np.ndarray, nodes: np.ndarray) -> float:
    """One text's log-odds. `inputs` is its evidence and room for its vote, and `nodes` is room for each tree."""
    weights, columns, cuts, leaves = stacker
    vote = count_vote(weights, inputs)
    if abs(vote) >= CERTAIN_VOTE:
        return vote
    inputs[COLUMNS] = vote
    nodes[:] = 0
    # Level by level through all trees, so that no step waits for the one before it.
    for _ in range(TREE_DEPTH):
        for tree in range(len(leaves)):
            node = nodes[tree]
            nodes[tree] = 2 * node + 1 + (inputs[columns[tree, node]] >= cuts[tree, node])
    total = 0.0
    for tree in range(len(leaves)):
        total += leaves[tree, np.uint32(nodes[tree] - (2**TREE_DEPTH - 1))]
    return vote + total * min(1.0, CERTAIN_VOTE - abs(vote))

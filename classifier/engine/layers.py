"""Each layer decides what it is sure of and passes on the rest; the last passes to people.

The functions take arrays or single numbers, and the scorer compiles them for the latter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

LAYER_NAMES = ("lgdnbf", "stacker")
ACTIONS = ("pass", "review", "block")
PASS, REVIEW, BLOCK = range(3)
SQUEEZE_FROM = 20.0


class Cuts(NamedTuple):
    """Where a layer is sure. Unless a side is final, the layer does not decide against the last layer's odds."""

    pass_below: float
    block_above: float
    pass_is_final: bool = False
    block_is_final: bool = False


@dataclass(slots=True)
class Scores:
    score: np.ndarray  # the calibrated probability of spam
    x: np.ndarray
    y: np.ndarray
    z: float
    distance: np.ndarray  # to the line, on either side
    zone: np.ndarray  # an index into ZONES
    action: np.ndarray  # an index into ACTIONS
    layer: np.ndarray  # an index into Model.layer_names
    category: np.ndarray  # an index into Model.categories; -1 for none, and for a message that passes


def decide(cuts: Sequence[Cuts], margins: Sequence[Any], may_block: Any) -> tuple[Any, Any]:
    """Each message's action, and the layer that chose it, from every layer's margin towards spam."""
    leans_to_ham, leans_to_spam = margins[-1] < 0, margins[-1] >= 0
    action, layer = REVIEW, -1
    for index in range(len(cuts)):
        cut, margin, is_open = cuts[index], margins[index], action == REVIEW
        passes = is_open & (margin < cut.pass_below) & (leans_to_ham | cut.pass_is_final)
        blocks = is_open & (margin > cut.block_above) & (leans_to_spam | cut.block_is_final) & may_block
        action, layer = action + blocks * (BLOCK - REVIEW) + passes * (PASS - REVIEW), layer + is_open
    return action, layer


def probability(log_odds: Any) -> Any:
    """The logistic function, with huge odds squeezed so that they do not all round to 1."""
    size = np.abs(log_odds)
    squeezed = np.minimum(size, SQUEEZE_FROM + np.log1p(np.maximum(size - SQUEEZE_FROM, 0.0)))
    return 1 / (1 + np.exp(-np.copysign(squeezed, log_odds)))

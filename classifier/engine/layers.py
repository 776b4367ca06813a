"""Each layer decides what it is sure of and passes on the rest; the last passes to people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

LAYER_NAMES = ("lgdnbf", "stacker")
ACTIONS = ("pass", "review", "block")
PASS, REVIEW, BLOCK = range(3)


@dataclass(frozen=True, slots=True)
class Cuts:
    """Where a layer is sure. Unless a side is final, the layer does not decide against the last layer's odds."""

    pass_below: float
    block_above: float
    pass_is_final: bool = False
    block_is_final: bool = False


def decide(cuts: Sequence[Cuts], margins: Sequence[np.ndarray], may_block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each message's action, and the layer that chose it, from every layer's margin towards spam."""
    leans_to_spam = margins[-1] >= 0
    action = np.full(len(may_block), REVIEW)
    layer = np.full(len(may_block), len(cuts) - 1)
    for index in reversed(range(len(cuts))):  # so that an earlier layer has the last word
        cut, margin = cuts[index], margins[index]
        passes = (margin < cut.pass_below) & (~leans_to_spam | cut.pass_is_final)
        blocks = (margin > cut.block_above) & (leans_to_spam | cut.block_is_final) & may_block
        action[passes], action[blocks] = PASS, BLOCK
        layer[passes | blocks] = index
    return action, layer

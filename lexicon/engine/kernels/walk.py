"""Walks the lexicon's trie from each promising position, letting every character take its own disguise."""

import numpy as np

from lexicon.engine.kernels import inner, integer
from lexicon.engine.kernels.judge import judge_path
from lexicon.engine.kernels.layout import AS_WRITTEN, NO_NODE, ROOT, Language, Targets, Workspace
from lexicon.engine.kernels.trie import NO_VALUE, child

# Each position adds to an allowance of options to try, which ordinary text hardly touches. It bounds the time on
# hostile text, and still leaves a word that follows such text enough to be found.
TRIES_A_POSITION, MOST_TRIES = 96, 8192
MOST_STEPS = 512  # waiting on the stack
# A path is given up when a disguise leaves it with less gain than this: as its first step, and as a later one.
LEAST_FIRST_GAIN, LEAST_GAIN = -1.0, 2.0


@inner
def walk(
    units: np.ndarray, language: Language, targets: Targets, space: Workspace, count: int, least_score: float
) -> int:
    """Add the disguised spellings that score `least_score` or more to the `count` matches, and count them again."""
    tries = MOST_TRIES
    for start in range(len(units) - 1):
        tries = min(max(tries, 0) + TRIES_A_POSITION, MOST_TRIES)
        if units[start].promise - targets.pair_margin < least_score:
            continue
        stack = space.stack
        stack[0].node, stack[0].depth, stack[0].gain = ROOT, 0, 0
        height = 1
        while height and tries > 0:
            height -= 1
            node, depth, gain = integer(stack[height].node), stack[height].depth, stack[height].gain
            first, last = units[start].first_option, units[start + 1].first_option
            if depth:
                space.path[depth - 1] = space.options[stack[height].option]
                following = units[space.path[depth - 1].after]
                first, last = following.first_option, following.last_option
            tries -= 1 + last - first
            ending = integer(targets.trie[node].value)
            if ending != NO_VALUE:
                path = space.path[:depth]
                count = judge_path(units, language, targets, path, ending, space.matches, count, least_score)
            # The options of the nearest unit are pushed last, and so are tried first.
            for index in range(last - 1, first - 1, -1):
                option = space.options[index]
                gained = gain + max(units[option.end].before - units[option.start].before, 0) - option.least_cost
                if option.branch != AS_WRITTEN and gained < (LEAST_GAIN if depth else LEAST_FIRST_GAIN):
                    continue
                below = child(targets.trie, node, option.symbol)
                if below != NO_NODE and height < len(stack):
                    step = stack[height]
                    step.node, step.depth, step.option, step.gain = below, depth + 1, index, gained
                    height += 1
    return count

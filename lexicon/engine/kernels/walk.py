"""Walks the lexicon's trie from each position of a text, letting every character take its own disguise."""

import numpy as np

from lexicon.engine.kernels import inner
from lexicon.engine.kernels.judge import judge_path
from lexicon.engine.kernels.layout import (
    DIGIT,
    FIRST_SYLLABLE,
    FOREIGN,
    HAN,
    LETTER,
    NO_NODE,
    Language,
    Lexicon,
)
from lexicon.engine.kernels.trie import NO_VALUE, ROOT, child

LONGEST_GAP = 24
# Ordinary text takes a few steps from each position. The limit keeps the time linear on hostile text.
MOST_STEPS = 512
AS_WRITTEN = -1

# A path is given up when its characters have gained less than this, after the first and after any later one.
LEAST_FIRST_GAIN, LEAST_GAIN = -2.0, 0.0


@inner
def walk(
    units: np.ndarray,
    language: Language,
    lexicon: Lexicon,
    stack: np.ndarray,
    path: np.ndarray,
    matches: np.ndarray,
    count: int,
    least_score: float,
) -> int:
    """Add the disguised spellings that score `least_score` or more to `matches[:count]`, and return the new count."""
    for start in range(len(units) - 1):
        if start and units[start].category == units[start - 1].category == LETTER:
            continue
        root = path[0]
        root.node, root.depth, root.after, root.gain = ROOT, 0, start, 0
        height = _push_steps(units, language, lexicon.trie, root, start, stack, np.int64(0))
        for _ in range(MOST_STEPS):
            if height == 0:
                break
            height -= 1
            path[stack[height].depth] = stack[height]
            step = path[stack[height].depth]
            node = lexicon.trie[step.node]
            if node.value != NO_VALUE:
                steps = path[1 : step.depth + 1]
                count = judge_path(units, language, lexicon, steps, node.value, matches, count, least_score)
            if node.child_bits:
                height = _push_next(units, language, lexicon.trie, step, stack, height)
    return count


@inner
def _push_next(
    units: np.ndarray, language: Language, trie: np.ndarray, step: np.void, stack: np.ndarray, height: int
) -> int:
    """Push the steps that can follow, at once or after a gap."""
    position = np.int64(step.after)
    # One stray letter or digit may be a filler, between Han characters only.
    if (
        units[position].category in (LETTER, DIGIT)
        and units[position - 1].category == HAN == units[position + 1].category
    ):
        height = _push_steps(units, language, trie, step, position + 1, stack, height)
    last = min(position + LONGEST_GAP, len(units) - 2)
    while position <= last:
        height = _push_steps(units, language, trie, step, position, stack, height)
        if units[position].category < FOREIGN:
            break
        position += 1
    return height


@inner
def _push_steps(
    units: np.ndarray, language: Language, trie: np.ndarray, step: np.void, start: int, stack: np.ndarray, height: int
) -> int:
    """Push a step for each way of reading the text at `start` that the trie has."""
    unit = units[start]
    least_gain = LEAST_GAIN if step.depth else LEAST_FIRST_GAIN
    disguise = unit.disguise
    while disguise != NO_VALUE:
        written = language.disguises[disguise]
        end = start + written.length
        gain = step.gain + units[end].before - unit.before
        is_letter = unit.category == LETTER and written.length == 1
        for index in range(written.first_branch, written.last_branch):
            branch = language.branches[index]
            if gain - branch.least_cost < least_gain:
                break
            if is_letter and branch.symbol >= FIRST_SYLLABLE and not unit.may_be_initial:
                continue
            node = child(trie, step.node, branch.symbol)
            if node != NO_NODE and (branch.symbol != unit.symbol or written.length > 1):
                height = _push(units, step, node, start, end, index, gain - branch.least_cost, stack, height)
        disguise = written.shorter
    node = child(trie, step.node, unit.symbol)
    if node != NO_NODE:
        gain = step.gain + max(units[start + 1].before - unit.before, 0)
        height = _push(units, step, node, start, start + 1, np.int64(AS_WRITTEN), gain, stack, height)
    return height


@inner
def _push(
    units: np.ndarray,
    previous: np.void,
    node: int,
    start: int,
    end: int,
    branch: int,
    gain: float,
    stack: np.ndarray,
    height: int,
) -> int:
    """Push a step, and if its character is repeated, another that takes in the repeats."""
    unit = units[start]
    may_stutter = end == start + 1 and (unit.category != HAN or previous.depth > 0)
    after = np.int64(unit.run_end) if may_stutter else end
    while height < len(stack):
        step = stack[height]
        step.node, step.depth, step.branch, step.gain = node, previous.depth + 1, branch, gain
        step.start, step.end, step.after = start, end, after
        height += 1
        if after == end:
            break
        after = end
    return height

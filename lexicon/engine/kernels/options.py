"""Lists the ways of reading each unit, and how promising each position is as the start of a spelling."""

import numpy as np

from lexicon.engine.kernels import inner, integer, kernel
from lexicon.engine.kernels.layout import (
    AS_WRITTEN,
    BEGINNING_SIDE,
    DIGIT,
    FIRST_SYLLABLE,
    FOREIGN,
    HAN,
    IMPOSSIBLE,
    LETTER,
    NO_NODE,
    PAIR_ENDS,
    ROOT,
    THIRD_BITS,
    Language,
    Targets,
)
from lexicon.engine.kernels.skeletons import start_of_idle_run
from lexicon.engine.kernels.trie import LOW_BITS, NO_VALUE, child
from lexicon.engine.kernels.units import character_facts, span_surprisal

LONGEST_GAP = 24
LONGEST_RUN = 4  # of one character, at the start of a disguised word
# The better a character fits in where it is, the fewer readings of it are tried: one that costs CLOSE_READING or less
# may lose LEEWAY by replacing it, and a dearer one must gain as much.
CLOSE_READING, LEEWAY = 5.0, 2.5
MOST_FOLLOWERS = 64  # checking more is left to the walk, whose work is bounded


@kernel
def build_beginnings(symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How the paths, of two or more symbols each, begin."""
    beginnings = np.zeros((BEGINNING_SIDE, BEGINNING_SIDE), np.uint16)
    for path in range(len(bounds) - 1):
        start = bounds[path]
        bit = PAIR_ENDS if bounds[path + 1] - start == 2 else 1 << symbols[start + 2] % THIRD_BITS
        beginnings[_beginning_index(symbols[start]), _beginning_index(symbols[start + 1])] |= bit
    return beginnings


@inner
def _beginning_index(symbol: int) -> int:
    """Each syllable has a row and a column of its own, and other symbols share the last 64."""
    return (symbol | (symbol < FIRST_SYLLABLE) * (BEGINNING_SIDE - 64)) & BEGINNING_SIDE - 1


@inner
def list_options(units: np.ndarray, language: Language, targets: Targets, options: np.ndarray) -> bool:
    """Fill `options` from its end, so that they stand in the order of the text. False if it is too small."""
    first = len(options)
    end = units[-1]
    end.first_option, end.last_option, end.third_bits = first, first, 0
    start = len(units) - 1
    while start:
        if units[start - 1].category == LETTER != units[start].category:
            idle = units[start_of_idle_run(units, start, targets.grams) : start]
            for unit in idle:
                unit.first_option, unit.last_option, unit.third_bits, unit.promise = first, first, 0, -IMPOSSIBLE
            if (start := start - len(idle)) == 0:
                break
        start = start - 1 & LOW_BITS
        unit, following = units[start], units[start + 1]
        if unit.may_begin_disguise:
            _look_up_disguises(units, start, language)
        first = _add_options(units, language, start, options, first)
        if first == 0:
            return False
        unit.first_option, unit.last_option, unit.third_bits = first, following.first_option, 0
        for index in range(first, following.first_option):
            unit.third_bits |= 1 << options[index].symbol % THIRD_BITS
        if unit.category != HAN and _may_skip(units, start):
            unit.last_option = min(following.last_option, units[min(start + LONGEST_GAP, len(units) - 1)].first_option)
            unit.third_bits |= following.third_bits
        is_inside_word = unit.category == LETTER and start > 0 and units[start - 1].category == LETTER
        is_inside_run = unit.run_end - start > LONGEST_RUN and start > 0 and units[start - 1].run_end > start
        unit.promise = -IMPOSSIBLE if is_inside_word or is_inside_run else _promise(units, start, targets, options)
    return True


@inner
def _look_up_disguises(units: np.ndarray, position: int, language: Language) -> None:
    unit, trie = units[position], language.disguise_trie
    node = integer(character_facts(language, unit.character).disguise_node)
    while node != NO_NODE:
        position += 1
        node = child(trie, node, units[position].character)
        if node != NO_NODE and trie[node].value != NO_VALUE:
            unit.disguise, unit.least_cost = trie[node].value, -IMPOSSIBLE


@inner
def _may_skip(units: np.ndarray, position: int) -> bool:
    """Noise may be skipped, and so may one stray letter or digit between Han characters."""
    if units[position].category in (LETTER, DIGIT):
        return position > 0 and units[position - 1].category == HAN == units[position + 1].category
    return units[position].category >= FOREIGN


@inner
def _add_options(units: np.ndarray, language: Language, start: int, options: np.ndarray, first: int) -> int:
    unit = units[start]
    first = _add(units, start, start + 1, integer(unit.symbol), integer(AS_WRITTEN), 0.0, options, first)
    if unit.least_cost > _dearest(units, start, start + 1):
        return first
    disguise = unit.disguise
    while disguise != NO_VALUE:
        written = language.disguises[disguise]
        end = start + written.length
        dearest = _dearest(units, start, end)
        is_never_initial = unit.category == LETTER and written.length == 1 and not unit.may_be_initial
        first_branch = written.first_sign_branch if is_never_initial else written.first_branch
        for index in range(first_branch, written.last_branch):
            branch = language.branches[index]
            if branch.least_cost > dearest:
                break
            if not (is_never_initial and branch.symbol >= FIRST_SYLLABLE):
                first = _add(units, start, end, integer(branch.symbol), index, branch.least_cost + 0.0, options, first)
        disguise = written.shorter
    return first


@inner
def _dearest(units: np.ndarray, start: int, end: int) -> float:
    misfit = span_surprisal(units, start, end)
    return max(min(CLOSE_READING, misfit + LEEWAY), misfit - LEEWAY)


@inner
def _add(
    units: np.ndarray, start: int, end: int, symbol: int, branch: int, cost: float, options: np.ndarray, first: int
) -> int:
    """Add an option, and if its character is repeated, another that takes in the repeats."""
    after = integer(units[start].run_end) if end == start + 1 else end
    while first:
        first = first - 1 & LOW_BITS
        option = options[first]
        option.symbol, option.branch, option.least_cost = symbol, branch, cost
        option.start, option.end, option.after = start, end, after
        if after == end:
            break
        after = end
    return first


@inner
def _promise(units: np.ndarray, start: int, targets: Targets, options: np.ndarray) -> float:
    """The most that a spelling from here could gain, going by its first three symbols. Mostly there is none."""
    promise = -IMPOSSIBLE
    for first_index in range(units[start].first_option, units[start + 1].first_option):
        first = options[first_index]
        row = _beginning_index(first.symbol)
        if units[first.after].last_option - units[first.after].first_option > MOST_FOLLOWERS:
            return IMPOSSIBLE
        for second_index in range(units[first.after].first_option, units[first.after].last_option):
            second = options[second_index]
            sequels = targets.beginnings[row, _beginning_index(second.symbol)]
            sequels &= units[second.after].third_bits | PAIR_ENDS
            if not sequels:
                continue
            if sequels != PAIR_ENDS and _has_third(units, targets.trie, first, second, options):
                return IMPOSSIBLE
            if sequels & PAIR_ENDS:
                if min(first.symbol, second.symbol) < FIRST_SYLLABLE:
                    return IMPOSSIBLE
                gain = span_surprisal(units, start, integer(second.after)) - first.least_cost - second.least_cost
                promise = max(promise, gain)
    return promise


@inner
def _has_third(units: np.ndarray, trie: np.ndarray, first: np.record, second: np.record, options: np.ndarray) -> bool:
    node = child(trie, child(trie, integer(ROOT), first.symbol), second.symbol)
    for index in range(units[second.after].first_option, units[second.after].last_option):
        if child(trie, node, options[index].symbol) != NO_NODE:
            return True
    return False

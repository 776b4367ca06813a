"""Judges a folded batch: the automaton's literal finds, and the disguised spellings that the walk adds."""

import numpy as np

from lexicon.engine.kernels import inner, integer, kernel
from lexicon.engine.kernels.judge import judge_literal
from lexicon.engine.kernels.layout import (
    EXACT,
    IMPLAUSIBLE,
    IMPOSSIBLE,
    INSIDE_WORD,
    KEPT,
    MATCH,
    OPTION,
    STEP,
    UNIT,
    Language,
    Lexicon,
    Workspace,
)
from lexicon.engine.kernels.options import list_options
from lexicon.engine.kernels.units import describe
from lexicon.engine.kernels.walk import MOST_STEPS, walk

# Where a text is plainly disguised, a weak match is probably one more disguise. Rare characters and strong matches
# nearby each add to its score, up to a limit.
NEARBY = 40
RARE_CHARACTER_BONUS, STRONG_MATCH_BONUS, HIGHEST_BONUS = 1.5, 4.0, 8.0


@kernel
def scan(
    points: np.ndarray,
    bounds: np.ndarray,
    folded: np.ndarray,
    origins: np.ndarray,
    folded_bounds: np.ndarray,
    literals: np.ndarray,
    language: Language,
    lexicon: Lexicon,
    near_miss: float,
) -> np.ndarray:
    """The matches, text by text, with their spans in the original.

    `literals` has a row for each of the automaton's finds: its last position in `folded`, and its spelling.
    A positive `near_miss` adds the finds inside longer words, and the disguises that fell short by that or less.
    """
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, folded_bounds[text + 1] - folded_bounds[text])
    all_units = np.empty(longest + 1, UNIT)
    options, matches = np.empty(4 * longest + 64, OPTION), np.empty(len(literals) + 64, MATCH)
    stack, path = np.empty(MOST_STEPS, STEP), np.empty(MOST_STEPS, OPTION)
    count = literal = integer(0)
    for text in range(len(bounds) - 1):
        first, last = folded_bounds[text], folded_bounds[text + 1]
        first_literal = literal
        while literal < len(literals) and literals[literal, 0] < last:
            literal += 1
        if literal == first_literal and len(lexicon.endings) == 0:
            continue
        units = all_units[: last - first + 1]
        describe(units, folded[first:last], origins[first:last], points, language)
        end = count
        if len(lexicon.endings):
            while not list_options(units, language, lexicon, options):
                options = np.empty(2 * len(options), OPTION)
        while True:
            if len(lexicon.endings):
                end = _find_disguised(
                    units, language, lexicon, Workspace(options, stack, path, matches), count, near_miss
                )
            if end + literal - first_literal <= len(matches):
                break
            earlier, matches = matches, np.empty(2 * (end + literal - first_literal), MATCH)
            for index in range(count):
                matches[index] = earlier[index]
        for row in range(first_literal, literal):
            match = matches[end]
            match.spelling, match.kind, match.score = literals[row, 1], EXACT, IMPOSSIBLE
            match.end = literals[row, 0] + 1 - first
            match.start = match.end - lexicon.lengths[match.spelling]
            match.reason = judge_literal(units, integer(match.start), integer(match.end))
            end += match.reason != INSIDE_WORD or near_miss > 0
        for index in range(count, end):
            match = matches[index]
            match.text = text
            match.start = origins[first + match.start] - bounds[text]
            match.end = origins[first + match.end - 1] + 1 - bounds[text]
        count = end
    return matches[:count]


@kernel
def described(folded: np.ndarray, origins: np.ndarray, points: np.ndarray, language: Language) -> np.ndarray:
    units = np.empty(len(folded) + 1, UNIT)
    describe(units, folded, origins, points, language)
    return units


@inner
def _find_disguised(
    units: np.ndarray, language: Language, lexicon: Lexicon, space: Workspace, count: int, near_miss: float
) -> int:
    """Add the text's disguised matches to the `count` earlier ones. If they do not fit, say how many there may be."""
    bonus = 0.0
    for position in range(len(units)):
        units[position].suspicion = RARE_CHARACTER_BONUS * units[position].is_rare
        bonus = min(bonus + units[position].suspicion, HIGHEST_BONUS)
    # Weak matches are many, and are looked for only once a strong one has shown that they could be kept.
    while True:
        end = walk(units, language, lexicon, space, count, -bonus - near_miss)
        if end == count or end > len(space.matches):
            return end
        if not _mark_strong(units, space.matches[count:end]) or bonus == HIGHEST_BONUS:
            return count + _settle(units, space.matches[count:end], near_miss)
        bonus = HIGHEST_BONUS


@inner
def _mark_strong(units: np.ndarray, matches: np.ndarray) -> bool:
    found = False
    for match in matches:
        if match.score >= 0:
            units[match.start].suspicion = STRONG_MATCH_BONUS
            found = True
    return found


@inner
def _settle(units: np.ndarray, matches: np.ndarray, near_miss: float) -> int:
    """Add each match's bonus, keep those worth returning at the front, and count them."""
    total = 0.0
    for unit in units:  # from here on, a unit's suspicion is the sum of that before it
        unit.suspicion, total = total, total + unit.suspicion
    count = 0
    for match in matches:
        left = units[match.start].suspicion - units[max(match.start - NEARBY, 0)].suspicion
        right = units[min(match.end + NEARBY, len(units) - 1)].suspicion - units[match.end].suspicion
        match.score += min(left + right, HIGHEST_BONUS)
        match.reason = KEPT if match.score >= 0 else IMPLAUSIBLE
        if match.score >= -near_miss:
            matches[count] = match
            count += 1
    return count

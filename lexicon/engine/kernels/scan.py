"""Judges a folded batch: the automaton's literal finds, and the disguised spellings that the walk adds."""

import numpy as np

from lexicon.engine.kernels import inner, kernel
from lexicon.engine.kernels.judge import judge_literal
from lexicon.engine.kernels.layout import EXACT, IMPLAUSIBLE, KEPT, MATCH, STEP, UNIT, Language, Lexicon
from lexicon.engine.kernels.units import describe
from lexicon.engine.kernels.walk import MOST_STEPS, walk

# Where a text is plainly disguised, a weak match is probably one more disguise. Rare characters and strong matches
# nearby each add to its score, up to a limit.
NEARBY = 40
RARE_CHARACTER_BONUS, STRONG_MATCH_BONUS, HIGHEST_BONUS = 1.0, 3.0, 6.0
LITERAL_SCORE = 1e6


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
    Disguised matches that were dropped are returned too if they fell short by `near_miss` or less.
    """
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, folded_bounds[text + 1] - folded_bounds[text])
    all_units = np.empty(longest + 1, UNIT)
    stack, path = np.empty(MOST_STEPS, STEP), np.empty(MOST_STEPS + 1, STEP)
    matches = np.empty(len(literals) + 64, MATCH)
    count = literal = np.int64(0)
    for text in range(len(bounds) - 1):
        first, last = folded_bounds[text], folded_bounds[text + 1]
        first_literal = literal
        while literal < len(literals) and literals[literal, 0] < last:
            literal += 1
        if literal == first_literal and len(lexicon.endings) == 0:
            continue
        units = all_units[: last - first + 1]
        describe(units, folded[first:last], origins[first:last], points, language)
        while True:
            end = walk(units, language, lexicon, stack, path, matches, count, -HIGHEST_BONUS - near_miss)
            if end + literal - first_literal <= len(matches):
                break
            matches = _grown(matches, 2 * (end + literal - first_literal))
        if end > count:
            end = count + _settle(units, matches[count:end], near_miss)
        for row in range(first_literal, literal):
            match = matches[end]
            match.spelling, match.kind, match.score = literals[row, 1], EXACT, LITERAL_SCORE
            match.end = literals[row, 0] + 1 - first
            match.start = match.end - lexicon.lengths[match.spelling]
            match.reason = judge_literal(units, np.int64(match.start), np.int64(match.end))
            end += 1
        for match in matches[count:end]:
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


@kernel
def _grown(matches: np.ndarray, size: int) -> np.ndarray:
    larger = np.empty(size, MATCH)
    for index in range(len(matches)):
        larger[index] = matches[index]
    return larger


@inner
def _settle(units: np.ndarray, matches: np.ndarray, near_miss: float) -> int:
    """Add each match's bonus, keep those worth returning at the front, and count them."""
    for unit in units:
        unit.suspicion *= RARE_CHARACTER_BONUS
    for match in matches:
        if match.score >= 0:
            units[match.start].suspicion = STRONG_MATCH_BONUS
    total = 0.0
    for unit in units:  # from here on, a unit's suspicion is the sum of that before it
        unit.suspicion, total = total, total + unit.suspicion
    count = 0
    for match in matches:
        around = (
            units[min(match.end + NEARBY, len(units) - 1)].suspicion - units[max(match.start - NEARBY, 0)].suspicion
        )
        match.score += min(around - (units[match.end].suspicion - units[match.start].suspicion), HIGHEST_BONUS)
        match.reason = KEPT if match.score >= 0 else IMPLAUSIBLE
        if match.score >= -near_miss:
            matches[count] = match
            count += 1
    return count

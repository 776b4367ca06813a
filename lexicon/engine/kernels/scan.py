"""Judges a batch: the automaton's literal finds, and the disguised spellings that the walk adds."""

import numpy as np

from lexicon.engine.kernels import enlarged, inner, integer, kernel
from lexicon.engine.kernels.fold import fold_into, room_to_fold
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
    Targets,
    Workspace,
)
from lexicon.engine.kernels.options import list_options
from lexicon.engine.kernels.units import describe
from lexicon.engine.kernels.walk import MOST_STEPS, walk

# Where a text is plainly disguised, a weak match is probably one more disguise. Rare characters and strong matches
# nearby each add to its score, up to a limit.
NEARBY = 40
RARE_CHARACTER_BONUS, STRONG_MATCH_BONUS, HIGHEST_BONUS = 1.5, 4.0, 8.0
OPTIONS_A_UNIT = 8  # to begin with


@kernel
def scan(
    points: np.ndarray,
    bounds: np.ndarray,
    stretches: np.ndarray,
    literals: np.ndarray,
    language: Language,
    targets: Targets,
    listed_count: int,
    near_miss: float,
) -> np.ndarray:
    """The matches, text by text, with their spans in the original.

    `literals` has a row for each of the automaton's finds: its last byte in `stretches`, and its spelling.
    A text has matches only if one of the first `listed_count` spellings is kept in it: the rest are only context.
    A positive `near_miss` lifts that, and adds the finds inside words and the disguises that fell short by no more.
    """
    folded = np.empty(room_to_fold(bounds, language.ligatures), np.uint32)
    origins = np.empty(len(folded), np.uint32)
    all_units, options = np.empty(0, UNIT), np.empty(0, OPTION)
    stack, path = np.empty(MOST_STEPS, STEP), np.empty(MOST_STEPS, OPTION)
    matches = np.empty(0, MATCH)
    count = last_literal = integer(0)
    for text in range(len(bounds) - 1):
        first_literal = last_literal
        while last_literal < len(literals) and stretches[literals[last_literal, 0]].text == text:
            last_literal += 1
        found = literals[first_literal:last_literal]
        if len(found) == 0 and len(targets.endings) == 0:
            continue
        written = points[bounds[text] : bounds[text + 1]]
        size = fold_into(folded, origins, written, language.fold, language.ligatures)
        if size >= len(all_units):
            all_units, options = np.empty(size + 1, UNIT), np.empty(OPTIONS_A_UNIT * size + 64, OPTION)
        units = all_units[: size + 1]
        describe(units, folded[:size], origins, written, language)

        while len(targets.endings) and not list_options(units, language, targets, options):
            options = np.empty(2 * len(options), OPTION)
        end = count + size  # a guess that is seldom too low, for then the walk must be done again
        while True:
            if end + len(found) > len(matches):
                matches = enlarged(matches, count, end + len(found))
            space = Workspace(options, stack, path, matches)
            end = _find_disguised(units, language, targets, space, count, near_miss) if len(targets.endings) else count
            if end + len(found) <= len(matches):
                break
        end += _judge_literals(units, targets, stretches, found, matches[end:], near_miss)

        if near_miss == 0 and not _has_listed(matches[count:end], listed_count):
            continue
        for index in range(count, end):
            match = matches[index]
            match.text, match.start, match.end = text, origins[match.start], origins[match.end - 1] + 1
        count = end
    return matches[:count]


@kernel
def described(points: np.ndarray, bounds: np.ndarray, language: Language) -> tuple[np.ndarray, np.ndarray]:
    """The units of one text, and their offsets in it."""
    folded = np.empty(room_to_fold(bounds, language.ligatures), np.uint32)
    origins = np.empty(len(folded), np.uint32)
    size = fold_into(folded, origins, points, language.fold, language.ligatures)
    units = np.empty(size + 1, UNIT)
    describe(units, folded[:size], origins, points, language)
    return units, origins[:size]


@inner
def _judge_literals(
    units: np.ndarray, targets: Targets, stretches: np.ndarray, found: np.ndarray, matches: np.ndarray, near_miss: float
) -> int:
    """Write the matches of the finds that are worth returning, and count them."""
    count = 0
    for row in range(len(found)):
        match = matches[count]
        match.spelling, match.kind, match.score = found[row, 1], EXACT, IMPOSSIBLE
        match.end = stretches[found[row, 0]].end
        match.start = match.end - targets.lengths[match.spelling]
        match.reason = judge_literal(units, integer(match.start), integer(match.end))
        count += match.reason != INSIDE_WORD or near_miss > 0
    return count


@inner
def _has_listed(matches: np.ndarray, listed_count: int) -> bool:
    found = False
    for match in matches:
        found |= match.reason == KEPT and match.spelling < listed_count
    return found


@inner
def _find_disguised(
    units: np.ndarray, language: Language, targets: Targets, space: Workspace, count: int, near_miss: float
) -> int:
    """Add the text's disguised matches to the `count` earlier ones. If they do not fit, say how many there may be."""
    bonus = 0.0
    for position in range(len(units)):
        units[position].suspicion = RARE_CHARACTER_BONUS * units[position].is_rare
        bonus = min(bonus + units[position].suspicion, HIGHEST_BONUS)
    # Weak matches are many, and are looked for only once a strong one has shown that they could be kept.
    while True:
        end = walk(units, language, targets, space, count, -bonus - near_miss)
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

"""Decides whether a possible hit is likelier than the text as it was written."""

import numpy as np

from lexicon.engine.kernels import inner
from lexicon.engine.kernels.layout import (
    ANY_CHARACTER,
    AS_WRITTEN,
    BOUNDARY,
    DIGIT,
    EXACT,
    FIRST_SYLLABLE,
    HAN,
    IMPLAUSIBLE,
    IMPOSSIBLE,
    INITIALS,
    INSIDE_WORD,
    KEPT,
    LETTER,
    LONGEST_DICTIONARY_WORD,
    NOISE,
    PINYIN,
    SPACE,
    STUTTER,
    Language,
    Lexicon,
)
from lexicon.engine.kernels.units import continues_word, cut_cost, span_surprisal

# The surprisal of a listed word that is written plainly, unless the dictionary makes it likelier.
LISTED_WORD = 13.0
# A gap costs what its dearest character does, by category. Symbols inside a word are a sign of disguise.
#            han  letter digit foreign stroke symbol emoji space bracket clause line
GAP_COSTS = (0.0, 7.0, 8.0, 1.0, -2.0, -2.0, 0.0, 1.0, 3.0, 5.0, 6.0)
STUTTER_COST = 3.0
HAN_NEARBY = 12


@inner
def judge_literal(units: np.ndarray, start: int, end: int) -> int:
    """KEPT, or why a word that is there as listed is not a hit."""
    if continues_word(units, units[start].category, start - 1, np.int64(-1)):
        return INSIDE_WORD
    if continues_word(units, units[end - 1].category, end, np.int64(1)):
        return INSIDE_WORD
    if cut_cost(units, start) + cut_cost(units, end) < 0.01:
        return KEPT
    surprisal = LISTED_WORD
    if end - start <= min(units[start].longest_word, LONGEST_DICTIONARY_WORD):
        surprisal = min(surprisal, units[start].word_surprisals[end - start - 1])
    # The rival reading has to cut the word apart: one that holds it whole, as 赌博机 holds 赌博, agrees with the hit.
    rival = 0.0 if end - start == 1 else IMPOSSIBLE
    for position in range(start + 1, end):
        rival = min(rival, cut_cost(units, position))
    return KEPT if span_surprisal(units, start, end) + rival >= surprisal else BOUNDARY


@inner
def judge_path(
    units: np.ndarray,
    language: Language,
    lexicon: Lexicon,
    steps: np.ndarray,
    ending: int,
    matches: np.ndarray,
    count: int,
    least_score: float,
) -> int:
    """Add a match for each spelling that ends at this node and that the steps can be read as."""
    start, end = steps[0].start, steps[-1].after
    for edge in (steps[0], steps[-1]):
        if edge.after > edge.end and units[edge.start].category == HAN:
            return count  # the repeats of a first or last Han character belong to the words around
    gap_cost, gap_kind, skipped = _gaps(units, steps)
    gain = span_surprisal(units, np.int64(start), np.int64(end)) - skipped - gap_cost
    least_cost = 0.0
    for step in steps:
        least_cost += step.least_cost
    while True:
        spelling = lexicon.endings[ending].spelling
        score = gain - lexicon.margins[spelling]
        if score - least_cost >= least_score:
            word = lexicon.characters[lexicon.bounds[spelling] : lexicon.bounds[spelling + 1]]
            cost, kind = _read(units, language, steps, word)
            # A word written without its spaces counts as noise; one written as listed is the automaton's to find.
            kind = max(kind, gap_kind, NOISE if len(word) < lexicon.lengths[spelling] else EXACT)
            if kind != EXACT and score - cost >= least_score and _is_whole(units, language, steps, word):
                if count < len(matches):
                    match = matches[count]
                    match.start, match.end, match.spelling = start, end, spelling
                    match.kind, match.score, match.reason = kind, score - cost, IMPLAUSIBLE
                count += 1
        if lexicon.endings[ending].is_last:
            return count
        ending += 1


@inner
def _gaps(units: np.ndarray, steps: np.ndarray) -> tuple[float, int, float]:
    """The cost and kind of what lies between the steps, and its surprisal, which says nothing for the word."""
    cost, kind, skipped, separator = 0.0, EXACT, 0.0, 0
    for index in range(len(steps)):
        step = steps[index]
        following = steps[index + 1].start if index + 1 < len(steps) else step.after
        skipped += units[following].before - units[step.end].before
        if step.after > step.end:
            cost, kind = cost + STUTTER_COST, STUTTER
        if following > step.after:
            kind = max(kind, NOISE)
            dearest = -IMPOSSIBLE
            for position in range(step.after, following):
                dearest = max(dearest, GAP_COSTS[units[position].category])
            if units[step.after].character != separator:  # the same separator again is a pattern, not a sentence
                cost += dearest
            separator = units[step.after].character
    return cost, kind, skipped


@inner
def _read(units: np.ndarray, language: Language, steps: np.ndarray, word: np.ndarray) -> tuple[float, int]:
    """The cost of reading the steps as this word, and the most far-fetched kind among them."""
    total, kind, han_count, pinyin_count, initial_count = 0.0, EXACT, 0, 0, 0
    for index in range(len(steps)):
        step = steps[index]
        unit = units[step.start]
        han_count += unit.category == HAN
        if unit.character == word[index] and step.end == step.start + 1:
            continue
        branch = step.branch
        if branch == AS_WRITTEN:
            branch = language.characters[min(unit.character, FIRST_SYLLABLE - 1)].own_branch
        if branch == AS_WRITTEN:
            return IMPOSSIBLE, kind
        cost, step_kind = IMPOSSIBLE, EXACT
        for reading in language.readings[
            language.branches[branch].first_reading : language.branches[branch].last_reading
        ]:
            if reading.cost < cost and reading.character in (np.int32(ANY_CHARACTER), np.int32(word[index])):
                cost, step_kind = reading.cost, reading.kind
        total += cost
        kind = max(kind, step_kind)
        pinyin_count += step_kind == PINYIN
        initial_count += step_kind != PINYIN and unit.category == LETTER and step.symbol >= FIRST_SYLLABLE
    if initial_count > 2 * han_count or (initial_count and pinyin_count):
        return IMPOSSIBLE, kind
    if han_count == 0 and pinyin_count in (1, 2) and not han_nearby(units, steps[0].start, steps[-1].after):
        return IMPOSSIBLE, kind
    return total, kind


@inner
def _is_whole(units: np.ndarray, language: Language, steps: np.ndarray, word: np.ndarray) -> bool:
    """Whether the hit has whole Latin words and numbers at its edges, both as written and as listed."""
    for index, direction in ((0, -1), (len(steps) - 1, 1)):
        inside = steps[index].start if direction < 0 else steps[index].after - 1
        listed = language.characters[min(word[index], FIRST_SYLLABLE - 1)].category
        for category in (listed, units[inside].category):
            if continues_word(units, category, inside + direction, direction):
                return False
    return True


@inner
def han_nearby(units: np.ndarray, start: int, end: int) -> bool:
    for position in range(max(start - HAN_NEARBY, 0), min(end + HAN_NEARBY, len(units))):  # noqa: SIM110 - Numba
        if units[position].category == HAN:
            return True
    return False

"""Decides whether a possible hit is likelier than the text as it was written."""

import numpy as np

from lexicon.engine.kernels import inner, integer, unsigned
from lexicon.engine.kernels.layout import (
    ANY_CHARACTER,
    AS_WRITTEN,
    BOUNDARY,
    EXACT,
    FIRST_SYLLABLE,
    FOREIGN,
    HAN,
    IMPLAUSIBLE,
    IMPOSSIBLE,
    INSIDE_WORD,
    KEPT,
    LETTER,
    NOISE,
    PINYIN,
    STUTTER,
    Language,
    Targets,
)
from lexicon.engine.kernels.units import character_facts, continues_word, cut_cost, span_surprisal

# The surprisal of a listed word that is written plainly, unless the dictionary makes it likelier.
LISTED_WORD, LISTED_MIXED_WORD, LISTED_BONUS = 13.0, 8.0, 1.3
# A gap costs what its dearest character does, by category. Symbols inside a word are a sign of disguise.
#            han  letter digit foreign stroke symbol emoji space bracket dot clause
GAP_COSTS = (0.0, 7.0, 8.0, 1.0, -2.0, -2.0, 1.0, 1.0, 3.0, 4.5, 10.5)
PATTERN_CREDIT = 2.0
STUTTER_COST = 3.0
OUTNUMBERED_COST = 5.0  # of having more initials than Han characters
FURTHER_SWAP_CREDIT = 1.5
# The dictionary gives its rarest words so low a count that they would pass for disguises.
REAL_WORD_COST = 1.5
NEGLIGIBLE = 0.01  # a cost that is only rounding


@inner
def judge_literal(units: np.ndarray, start: int, end: int) -> int:
    """KEPT, or why a word that is there as listed is not a hit."""
    if continues_word(units, units[start].category, start - 1, integer(-1)):
        return INSIDE_WORD
    if continues_word(units, units[end - 1].category, end, integer(1)):
        return INSIDE_WORD
    left, right = cut_cost(units, start), cut_cost(units, end)
    if left + right < NEGLIGIBLE:
        return KEPT
    # The rival reading has to cut the word apart: one that holds it whole, as 赌博机 holds 赌博, agrees with the hit.
    rival = 0.0 if end - start == 1 else IMPOSSIBLE
    for position in range(start + 1, end):
        rival = min(rival, cut_cost(units, position))
    # A word whose halves both belong to the words around it, as 赌场 in 打赌 / 场上, gets no benefit of the doubt.
    is_torn = end - start > 1 and rival < NEGLIGIBLE < min(left, right)
    surprisal = LISTED_WORD if units[start].category == HAN == units[end - 1].category else LISTED_MIXED_WORD
    surprisal = min(surprisal, _word_surprisal(units, start, end) - (0.0 if is_torn else LISTED_BONUS))
    return KEPT if span_surprisal(units, start, end) + rival >= surprisal else BOUNDARY


@inner
def judge_path(
    units: np.ndarray,
    language: Language,
    targets: Targets,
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
    gain = span_surprisal(units, integer(start), integer(end)) - skipped - gap_cost
    if _word_surprisal(units, integer(start), integer(end)) < IMPOSSIBLE / 2:
        gain -= REAL_WORD_COST
    least_cost = 0.0
    for step in steps:
        least_cost += step.least_cost - FURTHER_SWAP_CREDIT * (step.least_cost > 0)
    while True:
        spelling = targets.endings[ending].spelling
        score = gain - targets.margins[spelling]
        if score - least_cost >= least_score:
            word = targets.characters[targets.bounds[spelling] : targets.bounds[spelling + 1]]
            cost, kind = _read(units, language, steps, word)
            # A word written without its spaces counts as noise; one written as listed is the automaton's to find.
            kind = max(kind, gap_kind, NOISE if len(word) < targets.lengths[spelling] else EXACT)
            if kind != EXACT and score - cost >= least_score and _is_whole(units, language, steps, word):
                if count < len(matches):
                    match = matches[count]
                    match.start, match.end, match.spelling = start, end, spelling
                    match.kind, match.score, match.reason = kind, score - cost, IMPLAUSIBLE
                count += 1
        if targets.endings[ending].is_last:
            return count
        ending += 1


@inner
def _word_surprisal(units: np.ndarray, start: int, end: int) -> float:
    """That of the span as a word of the dictionary."""
    return units[start].word_surprisals[end - start - 1] if end - start <= units[start].longest_word else IMPOSSIBLE


@inner
def _gaps(units: np.ndarray, steps: np.ndarray) -> tuple[float, int, float]:
    """The cost and kind of what lies between the steps, and its surprisal, which says nothing for the word."""
    cost, kind, skipped, separator = 0.0, EXACT, 0.0, 0
    for index in range(len(steps)):
        step = steps[index]
        following = steps[index + 1].start if index + 1 < len(steps) else step.after
        skipped += units[following].before - units[step.end].before
        if step.after > step.end:
            cost, kind = cost + (-PATTERN_CREDIT if kind == STUTTER else STUTTER_COST), STUTTER
        if following > step.after:
            kind = max(kind, NOISE)
            dearest = -IMPOSSIBLE
            for position in range(step.after, following):
                dearest = max(dearest, GAP_COSTS[units[position].category])
            # The same separator again, or another letter or digit, is a pattern and not a sentence.
            first = units[step.after]
            previous, separator = separator, first.category if first.category < FOREIGN else first.character
            cost += -PATTERN_CREDIT if separator == previous else dearest
    return cost, kind, skipped


@inner
def _read(units: np.ndarray, language: Language, steps: np.ndarray, word: np.ndarray) -> tuple[float, int]:
    """The cost of reading the steps as this word, and the most far-fetched kind among them."""
    total, kind = 0.0, EXACT
    han_count = swap_count = pinyin_count = initial_count = 0
    for index in range(len(steps)):
        step = steps[index]
        unit = units[step.start]
        han_count += unit.category == HAN
        if unit.character == word[index] and step.end == step.start + 1:
            continue
        branch = step.branch
        if branch == AS_WRITTEN:
            branch = character_facts(language, unit.character).own_branch
        if branch == AS_WRITTEN:
            return IMPOSSIBLE, kind
        cost, step_kind = IMPOSSIBLE, EXACT
        choices = language.branches[branch]
        for reading in language.readings[choices.first_reading : choices.last_reading]:
            if reading.cost < cost and reading.character in (unsigned(ANY_CHARACTER), word[index]):
                cost, step_kind = reading.cost, reading.kind
        total += cost
        swap_count += unit.category == HAN
        kind = max(kind, step_kind)
        pinyin_count += step_kind == PINYIN
        initial_count += step_kind != PINYIN and unit.category == LETTER and step.symbol >= FIRST_SYLLABLE
    if initial_count > 2 * han_count or (initial_count and pinyin_count):
        return IMPOSSIBLE, kind
    if initial_count > han_count:
        total += OUTNUMBERED_COST
    # Whoever disguises one character of a word is likelier to disguise the next.
    return total - FURTHER_SWAP_CREDIT * max(swap_count - 1, 0), kind


@inner
def _is_whole(units: np.ndarray, language: Language, steps: np.ndarray, word: np.ndarray) -> bool:
    """Whether the hit has whole Latin words and numbers at its edges, both as written and as listed."""
    for index, direction in ((0, -1), (len(steps) - 1, 1)):
        inside = steps[index].start if direction < 0 else steps[index].after - 1
        listed = character_facts(language, word[index]).category
        for category in (listed, units[inside].category):
            if continues_word(units, category, inside + direction, direction):
                return False
    return True

"""What is worked out once for each unit of a text, so that any possible hit is judged in constant time."""

import numpy as np

from lexicon.engine.kernels import inner, integer, unsigned
from lexicon.engine.kernels.layout import (
    CLAUSE,
    DIGIT,
    DOT,
    FIRST_SYLLABLE,
    FOREIGN,
    HAN,
    IMPOSSIBLE,
    LETTER,
    LONGEST_DICTIONARY_WORD,
    NO_NODE,
    SPACE,
    SYMBOL,
    Language,
)
from lexicon.engine.kernels.trie import LOW_BITS, NO_VALUE, child, may_be_pair, may_have_child

MOST_INITIALS = 2


@inner
def describe(
    units: np.ndarray, folded: np.ndarray, origins: np.ndarray, points: np.ndarray, language: Language
) -> None:
    """Fill in `units`, which has one more than `folded` to stand for the end of the text."""
    size = len(folded)
    end = units[size]
    end.character, end.category, end.before, end.onward = 0, SYMBOL, IMPOSSIBLE, 0
    end.is_rare = end.continues_disguise = False
    # This loop has no hard branches, so its reads of the dictionary overlap, and later ones find it in the cache.
    for remaining in range(size):
        position = size - 1 - remaining & LOW_BITS
        unit, following = units[position], units[position + 1]
        unit.character = folded[position]
        facts = character_facts(language, unit.character)
        unit.symbol = facts.symbol if unit.character < FIRST_SYLLABLE else unit.character
        unit.category, unit.is_rare, unit.continues_disguise = facts.category, facts.is_rare, facts.continues_disguise
        unit.disguise, unit.least_cost = facts.disguise, facts.least_cost
        unit.word_surprisals[0], unit.word_surprisals[1] = facts.surprisal, IMPOSSIBLE
        unit.longest_word, unit.before = 1, IMPOSSIBLE
        unit.run_end = following.run_end if following.character == unit.character else position + 1
        is_pair = may_be_pair(language.word_pairs, unit.character, following.character)
        unit.may_begin_word = may_have_child(
            language.dictionary, integer(facts.word_node * is_pair), following.character * is_pair
        )
        unit.may_begin_disguise = (facts.disguise_node != NO_NODE) & following.continues_disguise
        unit.may_be_initial = False

    for remaining in range(size):
        position = size - 1 - remaining & LOW_BITS
        unit = units[position]
        unit.onward = unit.word_surprisals[0] + units[position + 1].onward
        if unit.may_begin_word:
            _look_up_words(units, position, language)
        if unit.category >= SPACE and position + 1 < size:
            _tell_break(unit, units[position + 1], points[origins[position] : origins[position + 1]])

    units[0].before = 0
    for position in range(size):
        unit = units[position]
        # Trying two lengths always is quicker than a branch that nobody can predict.
        for length in range(1, max(integer(unit.longest_word), 2) + 1):
            after = units[min(position + length, size) & LOW_BITS]
            after.before = min(after.before, unit.before + unit.word_surprisals[length - 1])
        if unit.category == LETTER and (position == 0 or units[position - 1].category not in (LETTER, DIGIT)):
            _mark_initials(units, position)


@inner
def character_facts(language: Language, character: int) -> np.record:
    return language.characters[min(character, unsigned(FIRST_SYLLABLE - 1))]


@inner
def span_surprisal(units: np.ndarray, start: int, end: int) -> float:
    """How much likelier the whole text gets if the span is one word that costs nothing."""
    return units[0].onward - units[start].before - units[end].onward


@inner
def cut_cost(units: np.ndarray, position: int) -> float:
    """How much less likely the text gets if a word must begin at this position."""
    return -span_surprisal(units, position, position)


@inner
def continues_word(units: np.ndarray, category: int, position: int, direction: int) -> bool:
    """Whether the unit at `position`, next to the edge of a hit, prolongs the Latin word or number at that edge."""
    if not 0 <= position < len(units) - 1 or (category != LETTER and category != DIGIT):
        return False
    neighbour = units[position]
    if neighbour.category == category:
        return True
    if not 0 <= position + direction < len(units) - 1 or units[position + direction].category != category:
        return False
    if category == DIGIT:
        return neighbour.character == ord(".")
    # "ass1st" and "she'll" are single words, but "casino's" is "casino".
    return neighbour.category == DIGIT or (direction < 0 and neighbour.character == ord("'"))


@inner
def _look_up_words(units: np.ndarray, position: int, language: Language) -> None:
    unit = units[position]
    node = integer(character_facts(language, unit.character).word_node)
    for length in range(2, LONGEST_DICTIONARY_WORD + 1):
        node = child(language.dictionary, node, units[position + length - 1].character)
        if node == NO_NODE:
            return
        hundredths = language.dictionary[node].value
        unit.word_surprisals[length - 1] = IMPOSSIBLE if hundredths == NO_VALUE else hundredths * 0.01
        unit.longest_word = unit.longest_word if hundredths == NO_VALUE else length
        unit.onward = min(unit.onward, unit.word_surprisals[length - 1] + units[position + length].onward)


@inner
def _tell_break(unit: np.record, following: np.record, unfolded: np.ndarray) -> None:
    """Whether a space or a sign ends a clause is known only from how it was written."""
    for point in unfolded:
        if unit.category == SPACE and (point == ord("\n") or point == ord("\r")):
            unit.category = CLAUSE
        elif unit.category == CLAUSE and point == unit.character < 0x80 and following.character != ord(" "):
            unit.category = DOT


@inner
def _mark_initials(units: np.ndarray, start: int) -> None:
    """A letter or two may be initials if a Han character is next to them, or just one sign away."""
    end = start
    while units[end].category == LETTER:
        end += 1
    left = start - 1 - (start > 1 and units[start - 1].category >= FOREIGN)
    right = end + (end + 1 < len(units) and units[end].category >= FOREIGN)
    if end - start <= MOST_INITIALS and np.uint8(HAN) in (units[left].category, units[right].category):
        for position in range(start, end):
            units[position].may_be_initial = True

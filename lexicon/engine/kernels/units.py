"""What is worked out once for each unit of a text, so that any possible hit is judged in constant time."""

import numpy as np

from lexicon.engine.kernels import inner
from lexicon.engine.kernels.layout import (
    DIGIT,
    FIRST_SYLLABLE,
    HAN,
    IMPOSSIBLE,
    LETTER,
    LINE_BREAK,
    LONGEST_DICTIONARY_WORD,
    NO_NODE,
    SPACE,
    SYMBOL,
    Language,
)
from lexicon.engine.kernels.trie import NO_VALUE, child

MOST_INITIALS = 2


@inner
def describe(
    units: np.ndarray, folded: np.ndarray, origins: np.ndarray, points: np.ndarray, language: Language
) -> None:
    """Fill in `units`, which has one more than `folded` to stand for the end of the text."""
    size = len(folded)
    end = units[size]
    end.character, end.category, end.is_rare, end.before, end.onward = 0, SYMBOL, False, IMPOSSIBLE, 0
    for position in range(size - 1, -1, -1):
        unit, following = units[position], units[position + 1]
        facts = language.characters[min(folded[position], FIRST_SYLLABLE - 1)]
        unit.character = folded[position]
        unit.symbol = facts.symbol if unit.character < FIRST_SYLLABLE else unit.character
        unit.category = facts.category
        unit.is_rare = facts.is_rare
        unit.may_be_initial = False
        unit.before = IMPOSSIBLE
        unit.run_end = following.run_end if following.character == unit.character else position + 1
        _look_up_disguises(units, position, facts, language.disguise_trie)
        _look_up_words(units, position, facts, language.dictionary)
        if unit.category == SPACE and position + 1 < size:
            for point in points[origins[position] : origins[position + 1]]:
                if point == 0x0A or point == 0x0D:
                    unit.category = LINE_BREAK

    units[0].before = 0
    for position in range(size):
        unit = units[position]
        for length in range(1, unit.longest_word + 1):
            after = units[position + length]
            after.before = min(after.before, unit.before + unit.word_surprisals[length - 1])
        if unit.category == LETTER and (position == 0 or units[position - 1].category != LETTER):
            _mark_initials(units, position)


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
    return neighbour.category == DIGIT or (direction < 0 and neighbour.character in (ord("'"), ord("’")))


@inner
def _look_up_words(units: np.ndarray, position: int, facts: np.void, dictionary: np.ndarray) -> None:
    unit = units[position]
    unit.word_surprisals[0] = facts.surprisal
    unit.longest_word = 1
    unit.onward = facts.surprisal + units[position + 1].onward
    node = np.int64(facts.word_node)
    for length in range(2, LONGEST_DICTIONARY_WORD + 1):
        if node != NO_NODE:
            node = child(dictionary, node, units[position + length - 1].character)
        if node == NO_NODE:
            return
        surprisal = IMPOSSIBLE if dictionary[node].value == NO_VALUE else dictionary[node].value / 100
        unit.word_surprisals[length - 1] = surprisal
        unit.longest_word = length
        unit.onward = min(unit.onward, unit.word_surprisals[length - 1] + units[position + length].onward)


@inner
def _look_up_disguises(units: np.ndarray, position: int, facts: np.void, trie: np.ndarray) -> None:
    unit = units[position]
    unit.disguise, unit.least_cost = facts.disguise, facts.least_cost
    node = np.int64(facts.disguise_node)
    while node != NO_NODE:
        position += 1
        node = child(trie, node, units[position].character)
        if node != NO_NODE and trie[node].value != NO_VALUE:
            unit.disguise, unit.least_cost = trie[node].value, -IMPOSSIBLE


@inner
def _mark_initials(units: np.ndarray, start: int) -> None:
    """A few letters may be initials if they touch a Han character, or are only one character away from it."""
    end = start
    while units[end].category == LETTER:
        end += 1
    if end - start <= MOST_INITIALS:
        for nearby in (start - 2, start - 1, end, end + 1):
            if 0 <= nearby < len(units) and units[nearby].category == HAN:
                for position in range(start, end):
                    units[position].may_be_initial = True

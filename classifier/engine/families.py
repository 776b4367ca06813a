"""The families of features. A feature's key carries its family in the lowest bits."""

from enum import IntEnum

FAMILY_BITS = 4
FAMILY_MASK = (1 << FAMILY_BITS) - 1
NO_KEY = 2**32 - 1  # no family has its bits


class Family(IntEnum):
    # Repeats are counted up to WORD.
    CHARACTER = 0
    PAIR = 1
    TRIPLE = 2  # in which all digits are alike
    WORD = 3
    WORD_PAIR = 4
    UNORDERED_PAIR = 5
    SOUND = 6
    SOUND_PAIR = 7
    RAW = 8  # one or two characters as they were before folding
    SHAPE = 9  # two or three runs of characters of one kind
    REPEAT = 10
    IN_SHORT_TEXT = 11  # a character again: it means something else in a chat line than in a paragraph


FAMILIES = len(Family)

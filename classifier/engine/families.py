"""The families of features. A feature's key carries its family in the lowest bits."""

from enum import IntEnum

FAMILY_BITS = 4
FAMILY_MASK = (1 << FAMILY_BITS) - 1


class Family(IntEnum):
    # Repeats are counted up to WORD.
    CHARACTER = 0
    PAIR = 1
    TRIPLE = 2
    WORD = 3
    WORD_PAIR = 4
    SKIP = 5  # two characters with any one between them
    UNORDERED_PAIR = 6
    SOUND = 7
    SOUND_PAIR = 8
    RAW = 9  # one or two characters as they were before folding
    SHAPE = 10  # two or three runs of characters of one kind
    REPEAT = 11


FAMILIES = len(Family)

"""The arrays that the kernels share.

A *unit* is a character of the folded text. A *symbol* is what the lexicon's trie is keyed by: a syllable for a Han
character, and the character itself for any other. Surprisals, costs and scores are all in nats.
Indexes are unsigned where they can be, which spares the compiled code a test for Python's negative ones.
"""

from typing import NamedTuple

import numpy as np

from lexicon.engine.terms import KINDS, REASONS

# Syllable n is the symbol FIRST_SYLLABLE + n, in a plane that has no characters. The character table ends there.
FIRST_SYLLABLE = 0x40000
FIRST_LIGATURE = 0x110000  # in `Language.fold`, this plus n marks the one in row n of `Language.ligatures`
LONGEST_DICTIONARY_WORD = 8
NO_NODE, ROOT = 0, 1
WORD_PAIR_BITS = 21  # of the hashes in `Language.word_pairs`, which then fits the processor's cache
IMPOSSIBLE = 1e30  # a surprisal or cost; as a score, certainty

# `Targets.beginnings` has a cell for each first and second symbol, with a bit for each remainder of a third symbol
# by THIRD_BITS, and the bit PAIR_ENDS if those two are a whole spelling.
BEGINNING_SIDE = 512
THIRD_BITS = 15
PAIR_ENDS = 1 << THIRD_BITS

EXACT, NOISE, STUTTER, PINYIN, INITIALS = map(KINDS.index, ("exact", "noise", "stutter", "pinyin", "initials"))
INSIDE_WORD, BOUNDARY, IMPLAUSIBLE = map(REASONS.index, ("inside_word", "boundary", "implausible"))
KEPT = -1

# What a character is. From FOREIGN on, it may be skipped as noise. CLAUSE is a line break or punctuation that
# ends a clause; DOT is as often a mere separator: 、, or such punctuation in ASCII with no space after it.
HAN, LETTER, DIGIT, FOREIGN, STROKE, SYMBOL, EMOJI, SPACE, BRACKET, DOT, CLAUSE = range(11)

NODE = np.dtype([("parent", "u4"), ("symbol", "u4"), ("value", "i4"), ("child_bits", "u4")])
CHARACTER = np.dtype(
    [
        ("symbol", "u4"),
        ("surprisal", "f4"),  # as a word of its own
        ("word_node", "u4"),  # in the dictionary's trie
        ("disguise_node", "u4"),  # in the trie of disguises, if any longer ones begin with it
        ("disguise", "i4"),  # that of the character alone
        ("own_branch", "i4"),  # to the other characters with its symbol; not among the disguise's branches
        ("least_cost", "f4"),  # of those branches
        ("category", "u1"),
        ("is_rare", "?"),
        ("continues_disguise", "?"),
    ],
    align=True,
)
# A disguise is a short string that may stand for one character: 薇, wei, 贝者, 🐴. Its branches are the symbols that it
# can lead to, cheapest first, and a branch's readings are the characters with that symbol.
DISGUISE = np.dtype(
    [
        ("length", "u4"),
        ("shorter", "i4"),
        ("first_branch", "u4"),
        ("first_sign_branch", "u4"),  # the first that leads to no syllable
        ("last_branch", "u4"),
    ]
)
BRANCH = np.dtype([("symbol", "u4"), ("least_cost", "f4"), ("first_reading", "u4"), ("last_reading", "u4")])
READING = np.dtype([("character", "u4"), ("cost", "f4"), ("kind", "i4")])
ANY_CHARACTER = 0

# A byte for the automaton. The last one of each character says where in which folded text that character ends.
STRETCH_BYTE = np.dtype([("text", "u4"), ("end", "u4"), ("value", "u1")], align=True)
UNIT = np.dtype(
    [
        ("before", "f8"),  # surprisal of the best segmentation of the units before this one
        ("onward", "f8"),  # and of this unit with those after it
        ("word_surprisals", "f4", LONGEST_DICTIONARY_WORD),  # of the words that start here, by length
        ("longest_word", "u4"),
        ("character", "u4"),
        ("symbol", "u4"),
        ("disguise", "i4"),  # the longest that starts here
        ("run_end", "u4"),  # where this character stops repeating
        ("least_cost", "f4"),  # of its disguises' branches
        ("first_option", "u4"),
        ("last_option", "u4"),  # past its own options and those of the units that can be reached by skipping it
        ("third_bits", "u4"),  # of these options' symbols
        ("promise", "f4"),
        ("suspicion", "f4"),
        ("category", "u1"),
        ("may_begin_word", "?"),
        ("may_begin_disguise", "?"),
        ("may_be_initial", "?"),
        ("is_rare", "?"),
        ("continues_disguise", "?"),
    ],
    align=True,
)
# One way of reading the units start:end as a symbol, with any repeats of them until `after`.
OPTION = np.dtype(
    [(name, "u4") for name in ("symbol", "start", "end", "after")] + [("branch", "i4"), ("least_cost", "f4")]
)
AS_WRITTEN = -1  # in the place of a branch: the unit stands for itself, or for a character with its own symbol
STEP = np.dtype([("node", "u4"), ("depth", "u4"), ("option", "u4"), ("gain", "f4")])
# The spellings that end at one node of the trie stand together.
ENDING = np.dtype([("spelling", "i4"), ("is_last", "?")], align=True)
MATCH = np.dtype([(name, "i4") for name in ("text", "start", "end", "spelling", "kind", "reason")] + [("score", "f4")])


class Language(NamedTuple):
    """What is known of characters, words and disguises, whatever the lexicon."""

    fold: np.ndarray  # `folding.fold_table`, with one kind of space and of apostrophe
    ligatures: np.ndarray  # spelled out, and padded with NULs
    characters: np.ndarray
    dictionary: np.ndarray  # a trie; values are surprisals in hundredths
    word_pairs: np.ndarray  # a bit for the hash of each word's first two characters
    disguise_trie: np.ndarray  # values index `disguises`
    disguises: np.ndarray
    branches: np.ndarray
    readings: np.ndarray


class Targets(NamedTuple):
    """The spellings that may be disguised."""

    trie: np.ndarray  # keyed by symbols; a value indexes `endings`
    beginnings: np.ndarray
    grams: np.ndarray  # of their skeletons
    endings: np.ndarray
    characters: np.ndarray  # of all spellings, end to end
    bounds: np.ndarray
    margins: np.ndarray  # what a disguise of each spelling must gain
    pair_margin: float  # that of two Han characters
    lengths: np.ndarray  # of each spelling, with the spaces that `characters` leaves out


class Workspace(NamedTuple):
    options: np.ndarray
    stack: np.ndarray
    path: np.ndarray  # the options taken so far
    matches: np.ndarray

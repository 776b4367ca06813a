"""Turns texts into hashed n-grams and counts of their shape. Training and serving share it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import int64

from classifier.engine.alphabet import DIGIT, HAN, KINDS, LETTER, SPACE, Alphabet, alphabet
from classifier.engine.families import FAMILY_BITS, FAMILY_MASK, NO_KEY, Family
from classifier.engine.parameters import Spelling
from classifier.engine.restoration import SpellingTables, restore, spelling_tables
from lexicon.engine.folding import code_points
from lexicon.engine.jit import inner, kernel

CHARACTERS_AT_ONCE = 65_536
MAX_FEATURES_PER_CHARACTER = 14
MAX_PINYIN_SYLLABLES = 6
SHORT_TEXT = 24
# Further into a text, Latin words count only whole: the n-grams of their letters double the time and add no accuracy.
SPELLED_OUT = 512

# The columns of `Features.shapes`. The first three each have one column for each kind of character.
COUNT, FOLDED, LONGEST_RUN, RUNS = 0, KINDS, 2 * KINDS, 3 * KINDS
SHAPE_COLUMNS = RUNS + 1

BLANK = ord(" ")


class Features(NamedTuple):
    keys: np.ndarray  # uint32: a hash, or later a vocabulary row, above the bits of the family
    bounds: np.ndarray  # text i has keys[bounds[i]:bounds[i + 1]]
    shapes: np.ndarray


class Scratch(NamedTuple):
    """Room for the work on one text, used again for the next so that it stays in the processor's cache."""

    keys: np.ndarray
    seen: np.ndarray  # a hash set of keys
    counts: np.ndarray  # of each key in `seen`
    heard: np.ndarray  # the syllables of the current word: syllable, start, end
    spans: np.ndarray  # of each key; empty unless they are wanted


def extract(texts: Sequence[str], spelling: Spelling) -> Iterator[Features]:
    """The distinct features of each text, a few texts at a time."""
    codes, bounds = code_points(texts)
    first = 0
    while first < len(texts):
        last = max(first + 1, int(bounds.searchsorted(bounds[first] + CHARACTERS_AT_ONCE)) - 1)
        own_codes, own_bounds = codes[bounds[first] : bounds[last]], bounds[first : last + 1] - bounds[first]
        yield Features(*_extract(own_codes, own_bounds, alphabet(), spelling_tables(spelling), False)[:3])
        first = last


def locate(text: str, spelling: Spelling) -> tuple[np.ndarray, np.ndarray]:
    """The key and the (start, end) of every occurrence of a feature in the text."""
    keys, _, _, spans = _extract(*code_points([text]), alphabet(), spelling_tables(spelling), True)
    return keys, spans[: len(keys)]


@kernel
def _extract(
    codes: np.ndarray, bounds: np.ndarray, letters: Alphabet, spelling: SpellingTables, with_spans: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each text's distinct keys; or, `with_spans`, all the keys of one text."""
    texts, restored = len(bounds) - 1, restore(codes, bounds, letters.fold, spelling)
    scratch = make_scratch(bounds, with_spans)
    keys = np.empty((len(codes) + texts) * MAX_FEATURES_PER_CHARACTER, np.uint32)
    key_bounds, shapes = np.zeros(texts + 1, np.int64), np.empty((texts, SHAPE_COLUMNS), np.float32)
    for text in range(texts):
        start, end = bounds[text], bounds[text + 1]
        size = hash_ngrams(codes[start:end], restored[start:end], letters, scratch, shapes[text])
        if not with_spans:
            size = keep_distinct(scratch, size)
        for index in range(size):
            keys[key_bounds[text] + index] = scratch.keys[index]
        key_bounds[text + 1] = key_bounds[text] + size
    return keys[: key_bounds[texts]], key_bounds, shapes, scratch.spans


@kernel
def make_scratch(bounds: np.ndarray, with_spans: bool | np.bool_) -> Scratch:
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    size = (longest + 1) * MAX_FEATURES_PER_CHARACTER
    return Scratch(
        np.empty(size + 2, np.uint32),  # `keep_distinct` reads ahead
        np.empty(_slots(size), np.uint32),
        np.empty(_slots(size), np.uint32),
        np.empty((MAX_PINYIN_SYLLABLES + 1, 3), np.int64),
        np.empty((size if with_spans else 0, 2), np.int32),
    )


@inner
def _slots(keys: int) -> int:
    """The size of a set of keys. A collision costs more than clearing a slot, until the set outgrows the cache."""
    slots = 16
    while slots < min(8 * keys, 2 * keys + 4096):
        slots *= 2
    return slots


@inner
def _mix(first: int, second: int) -> int:
    mixed = (first * 0x1E3779B97F4A7C15 + second + 1) * 0x56E8FEB86659FD93
    return mixed ^ (mixed >> 32)


@inner
def _any_digit(char: int) -> int:
    return ord("0") if ord("0") <= char <= ord("9") else char


@inner
def _key(family: int, digest: int) -> int:
    return (digest & 0xFFFFFFFF & ~FAMILY_MASK) | family


@inner
def hash_ngrams(codes: np.ndarray, restored: np.ndarray, letters: Alphabet, scratch: Scratch, shape: np.ndarray) -> int:
    """Write the key of every occurrence of a feature into the scratch, and return their number."""
    _, kinds, syllables, pinyin_steps, pinyin_ends = letters
    keys, _, _, heard, spans = scratch
    length, size = len(codes), 0
    shape[:] = 0

    def emit(slot: int, family: Family, digest: int, start: int, end: int) -> int:
        keys[np.uint64(slot)] = _key(family.value, digest)
        if len(spans):
            spans[np.uint64(slot), 0], spans[np.uint64(slot), 1] = start, end
        return slot + 1

    # A name that ends in 1 or 2 is of the item one or two back.
    char1 = char2 = raw1 = BLANK
    at1 = at2 = word = word_at = word1 = word1_at = sound1 = sound1_at = runs = run_length = 0
    kind1 = SPACE
    node = spelled = spelled_at = 0  # the state of reading the current word as pinyin; node is -1 if it is not

    for at in range(length + 1):  # a blank after the end closes the last word
        raw = int64(codes[at]) if at < length else BLANK
        char = int64(restored[at]) if at < length else BLANK
        kind = int64(kinds[char])
        end = min(at + 1, length)
        if at < length:
            shape[COUNT + kind] += 1
        if char != raw:
            shape[FOLDED + kind] += 1
            size = emit(size, Family.RAW, _mix(raw, 0), at, end)
        if char == 0 or (kind == SPACE and kind1 == SPACE):
            continue
        if kind == SPACE:
            char = BLANK
        is_among_words = LETTER <= kind <= SPACE and LETTER <= kind1 <= SPACE
        if at < SPELLED_OUT or not is_among_words:
            if kind != SPACE:
                size = emit(size, Family.CHARACTER, _mix(char, 0), at, end)
                if length <= SHORT_TEXT:
                    size = emit(size, Family.IN_SHORT_TEXT, _mix(char, 1), at, end)
            if char != raw or char1 != raw1:
                size = emit(size, Family.RAW, _mix(raw, raw1), at1, end)
            size = emit(size, Family.PAIR, _mix(char, char1), at1, end)
            triple = _mix(_mix(_any_digit(char), _any_digit(char1)), _any_digit(char2))
            size = emit(size, Family.TRIPLE, triple, at2, end)
        if kind == HAN and kind1 == HAN:
            size = emit(size, Family.UNORDERED_PAIR, _mix(min(char, char1), max(char, char1)), at1, end)

        sounds = 0
        if kind == LETTER or kind == DIGIT:  # noqa: SIM109 - a tuple of constants is slower in Numba
            if word == 0:
                word_at = spelled_at = at
                node = spelled = 0
            word = _mix(word, char)
            letter = char - ord("a")
            if not 0 <= letter < 26:
                node = -1
            elif node >= 0:
                if not pinyin_steps[node, letter] and pinyin_ends[node] and spelled < MAX_PINYIN_SYLLABLES - 1:
                    heard[spelled, 0], heard[spelled, 1], heard[spelled, 2] = pinyin_ends[node], spelled_at, at
                    node, spelled, spelled_at = 0, spelled + 1, at
                node = int64(pinyin_steps[node, letter]) or -1
        else:
            if word:
                size = emit(size, Family.WORD, word, word_at, at)
                size = emit(size, Family.WORD_PAIR, _mix(word, word1), word1_at, at)
                if node > 0 and pinyin_ends[node]:
                    heard[spelled, 0], heard[spelled, 1], heard[spelled, 2] = pinyin_ends[node], spelled_at, at
                    sounds = spelled + 1
                else:
                    sound1 = 0
                word, word1, word1_at = 0, word, word_at
            if kind == HAN:
                word1, word1_at = char, at
            if syllables[char]:
                heard[sounds, 0], heard[sounds, 1], heard[sounds, 2] = syllables[char], at, end
                sounds += 1
        for index in range(sounds):
            sound, sound_at, sound_end = heard[index, 0], heard[index, 1], heard[index, 2]
            size = emit(size, Family.SOUND, _mix(sound, 0), sound_at, sound_end)
            if sound1:
                size = emit(size, Family.SOUND_PAIR, _mix(sound, sound1), sound1_at, sound_end)
            sound1, sound1_at = sound, sound_at

        if kind != kind1:
            # A run is its kind and length. The exact length tells much of a number, and little of Chinese.
            exact = run_length < (4 if kind1 == HAN else 13)
            runs = (runs << 8) | (kind1 << 4) | (run_length if exact else 4 if run_length < 8 else 14)
            size = emit(size, Family.SHAPE, _mix(runs & 0xFFFF, 2), at, at)
            size = emit(size, Family.SHAPE, _mix(runs & 0xFFFFFF, 3), at, at)
            shape[RUNS] += 1
            shape[LONGEST_RUN + kind1] = max(shape[LONGEST_RUN + kind1], np.float32(run_length))
            run_length = 0
        run_length += 1
        char1, char2, at1, at2, raw1, kind1 = char, char1, at, at1, raw, kind
    return size


@inner
def keep_distinct(scratch: Scratch, size: int) -> int:
    """Drop repeated keys, and return how many are left. A 2nd, 4th, 8th... occurrence becomes a feature of its own."""
    keys, seen, counts, _, _ = scratch
    mask, kept = _slots(size) - 1, 0
    seen[: mask + 1] = NO_KEY
    after, later = keys[0], keys[1]
    for index in range(size):
        # Read two ahead: a read that follows the writes below would wait until their places are known.
        key, after, later = after, later, keys[index + 2]
        slot = np.uint32((key >> FAMILY_BITS) & mask)
        while seen[slot] != NO_KEY and seen[slot] != key:
            slot = np.uint32((slot + 1) & mask)
        if seen[slot] == NO_KEY:
            seen[slot], counts[slot], keys[np.uint64(kept)] = key, 1, key
            kept += 1
        else:
            count = counts[slot] + 1
            counts[slot] = count
            keys[np.uint64(kept)] = _key(Family.REPEAT.value, _mix(int64(key), count))
            kept += (count & (count - 1) == 0) & (key & FAMILY_MASK <= Family.WORD.value)
    return kept

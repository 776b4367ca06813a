"""Undoes disguises: a character that fits neither neighbour becomes a sound-alike or look-alike that does.

What fits is judged by the samples' own pairs of characters, without their labels. Scores are in quarters of a nat.
"""

import numpy as np
from numba import int64

from classifier.engine.parameters import Spelling
from lexicon.engine.jit import kernel

PLAUSIBLE = 9  # a character with this much affinity to a neighbour is left alone
CONVINCING = 10  # and what replaces one needs this much, which a merely usual pair does not have
SPLIT_COST = 20  # for each part after the first
FIRST_RESTORED = 0x2000  # alphabets end below it


SpellingTables = tuple[np.ndarray, ...]


def spelling_tables(spelling: Spelling) -> SpellingTables:
    """The spelling as compiled code takes it."""
    return tuple(vars(spelling).values())


@kernel
def restore(codes: np.ndarray, bounds: np.ndarray, fold: np.ndarray, spelling: SpellingTables) -> np.ndarray:
    """The texts folded and restored. A part joined to the one before it becomes 0, so offsets stay true."""
    characters, numbers, surprisals, affinities, options, split_starts, splits = spelling
    chars = np.zeros(len(codes) + 3, np.uint32)
    ids = np.zeros(len(codes) + 3, np.uint16)
    for at in range(len(codes)):
        chars[at] = fold[codes[at]]
        ids[at] = numbers[chars[at]] if chars[at] < len(numbers) else 0
    fits = np.zeros(len(chars), np.uint8)  # of each character with the next
    for at in range(len(codes)):
        fits[at] = affinities[ids[at], ids[at + 1]]
    for end in bounds[1:]:
        fits[end - 1] = 0

    def best_option(at: int, end: int, left: int) -> tuple[int, int]:
        """The best other reading of one character, and its score. The next one may be disguised too."""
        right = ids[at + 1] if at + 1 < end else np.uint16(0)
        is_next_odd = at + 1 < end and chars[at + 1] < len(numbers) and fits[at + 1] < PLAUSIBLE
        written, following = chars[at], chars[at + 1]
        best, best_score = 0, -1000
        for option in range(options.shape[1]):
            meant, cost = options[written, option, 0], options[written, option, 1]
            if meant == 0:
                break
            backward, onward = int64(affinities[left, meant]), int64(affinities[meant, right])
            closest = np.uint8(0)
            for next_option in range(options.shape[1] if is_next_odd else 0):
                closest = max(closest, affinities[meant, options[following, next_option, 0]])
            if max(backward, onward, closest) < CONVINCING:
                continue
            for next_option in range(options.shape[1] if closest >= CONVINCING else 0):
                next_meant = options[following, next_option, 0]
                together = int64(affinities[meant, next_meant])
                if together >= CONVINCING:
                    change = int64(surprisals[right]) - surprisals[next_meant] - options[following, next_option, 1]
                    change += affinities[next_meant, ids[at + 2]] if at + 2 < end else 0
                    onward = max(onward, together + min(change, 0) // 2)
            score = backward + onward - surprisals[meant] - cost
            if score > best_score:
                best, best_score = int64(meant), score
        return best, best_score

    for text in range(len(bounds) - 1):
        end, left = bounds[text + 1], 0
        for at in range(bounds[text], end):
            char, best = chars[at], int64(ids[at])
            if char == 0:
                continue
            # As one test, which nearly always fails: neither half can be predicted.
            if max(fits[at], affinities[left, best]) < PLAUSIBLE and FIRST_RESTORED < char < len(numbers):
                as_written = int64(affinities[left, best]) + fits[at] - surprisals[best]
                meant, score = best_option(at, end, left)
                gain, length = score - as_written, 1
                for split in range(split_starts[char], split_starts[char + 1]):
                    parts = 3 if splits[split, 1] else 2
                    if splits[split, 0] != chars[at + 1] or at + parts > end:
                        continue
                    if parts == 3 and splits[split, 1] != chars[at + 2]:
                        continue
                    whole, after = int64(splits[split, 2]), ids[at + parts] if at + parts < end else np.uint16(0)
                    score = int64(affinities[left, whole]) + affinities[whole, after] - surprisals[whole]
                    for part in range(at + 1, at + parts):
                        score += int64(surprisals[ids[part]]) - fits[part] - SPLIT_COST
                    if score - as_written > gain:
                        meant, gain, length = whole, score - as_written, parts
                if gain > 0:
                    for part in range(at + 1, at + length):
                        chars[part] = 0
                    chars[at], best = characters[meant], meant
            left = best
    return chars[: len(codes)]

"""Folds a text, and keeps the way back to its offsets."""

import numpy as np

from lexicon.engine.kernels import inner, integer, unsigned
from lexicon.engine.kernels.layout import FIRST_LIGATURE

SPACE = ord(" ")


@inner
def room_to_fold(bounds: np.ndarray, ligatures: np.ndarray) -> int:
    """The size of the arrays that `fold_into` needs for any of these texts."""
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    return longest * ligatures.shape[1] + 1


@inner
def fold_into(
    folded: np.ndarray, origins: np.ndarray, points: np.ndarray, fold: np.ndarray, ligatures: np.ndarray
) -> int:
    """Write the folded characters, with a NUL after them, and the offset that each came from; and count them."""
    size, previous = 0, SPACE
    for position in range(len(points)):
        character = integer(fold[points[position]])
        if character >= FIRST_LIGATURE:
            for part in ligatures[character - FIRST_LIGATURE]:
                folded[size], origins[size] = part, position
                size += part != 0
        elif character == 0 or (character == SPACE) & (previous == SPACE):
            continue
        else:
            folded[unsigned(size)], origins[unsigned(size)] = character, position
            size += 1
        previous = character
    folded[size] = 0
    return size

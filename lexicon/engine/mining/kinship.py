"""Features of how much a string resembles the listed words in its characters, sounds and neighbours.

`own[i]` is the listed word that string i is a form of, or -1. That word is left out of the string's features.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

import numpy as np

from lexicon.engine.mining.spelling import pieces_of, sound_of
from lexicon.engine.mining.strings import Strings

SMOOTHING = 0.3


def kinship_features(strings: Strings, listed_words: Sequence[str], own: np.ndarray) -> dict[str, np.ndarray]:
    spelled = [pieces_of(word) for word in strings.words]
    listed = [pieces_of(word) for word in listed_words]
    characters = _affinities(spelled, listed, own, list)
    ends = _affinities(spelled, listed, own, lambda pieces: [("first", pieces[0]), ("last", pieces[-1])])
    sounds = _affinities(spelled, listed, own, lambda pieces: [sound_of(piece) for piece in pieces])
    pairs = _affinities(spelled, listed, own, lambda pieces: list(pairwise(map(sound_of, pieces))) or pieces)
    return {
        "best_character": np.array([max(row) for row in characters]),
        "worst_character": np.array([min(row) for row in characters]),
        "mean_character": np.array([sum(row) / len(row) for row in characters]),
        "first_character": np.array([row[0] for row in ends]),
        "last_character": np.array([row[1] for row in ends]),
        "mean_sound": np.array([sum(row) / len(row) for row in sounds]),
        "worst_sound": np.array([min(row) for row in sounds]),
        "sound_pair": np.array([min(row) for row in pairs]),
        "left_company": _company(strings, "left", own),
        "right_company": _company(strings, "right", own),
    }


def _affinities(
    spelled: list[list[str]],
    listed: list[list[str]],
    own: np.ndarray,
    traits_of: Callable[[list[str]], Sequence[Hashable]],
) -> list[list[float]]:
    """For each trait of each string, how much commoner it is among listed words than among all the strings."""
    traits = [traits_of(pieces) for pieces in spelled]
    listed_traits = [set(traits_of(pieces)) if pieces else set() for pieces in listed]
    in_listed = Counter(trait for row in listed_traits for trait in row)
    in_strings = Counter(trait for row in traits for trait in set(row))
    scale = len(listed) / len(spelled)

    def affinity(trait: Hashable, term: int) -> float:
        in_others = in_listed[trait] - (term >= 0 and trait in listed_traits[term])
        return math.log((in_others + SMOOTHING) / (in_strings[trait] * scale + SMOOTHING))

    return [[affinity(trait, term) for trait in row] for row, term in zip(traits, own.tolist(), strict=True)]


def _company(strings: Strings, side: str, own: np.ndarray) -> np.ndarray:
    """How much likelier a string's neighbours are beside listed words than beside any string."""
    string, unit, counts = strings.tally(strings.neighbours(side))
    _, unit = np.unique(unit, return_inverse=True)
    weight = counts / np.sqrt(np.diff(strings.bounds))[string]
    listed_weight = weight * (own[string] >= 0)
    _, term_and_unit = np.unique(own[string].astype(np.int64) << 32 | unit, return_inverse=True)
    observed = np.bincount(unit, listed_weight)[unit] - np.bincount(term_and_unit, listed_weight)[term_and_unit]
    expected = (np.bincount(unit, weight)[unit] - weight) * listed_weight.sum() / weight.sum()
    return np.bincount(string, counts * np.log((observed + 1) / (expected + 1))) / np.diff(strings.bounds)

"""The toneless readings of Han characters."""

import unicodedata
from collections import defaultdict
from functools import cache

import numpy as np
from pypinyin.phrases_dict import phrases_dict
from pypinyin.pinyin_dict import pinyin_dict

from lexicon.engine.folding import CODE_POINTS


def build() -> dict[str, np.ndarray]:
    known = all_readings()
    names = ["", *sorted({spelling for spellings in known.values() for spelling in spellings})]
    ids = {name: index for index, name in enumerate(names)}
    syllable = np.zeros(CODE_POINTS, np.uint16)
    syllable[list(map(ord, known))] = [ids[spellings[0]] for spellings in known.values()]
    return {"syllable": syllable, "names": np.array(names)}


def all_readings() -> dict[str, list[str]]:
    """Every reading of each character, archaic ones too, the commonest first."""
    return {chr(point): list(dict.fromkeys(map(toneless, toned.split(",")))) for point, toned in pinyin_dict.items()}


def living_readings() -> dict[str, set[str]]:
    """The readings that characters have in today's words."""
    living = defaultdict(set)
    for phrase, syllables in phrases_dict.items():
        for character, choices in zip(phrase, syllables, strict=False):
            living[character].add(toneless(choices[0]))
    return living


@cache
def toneless(reading: str) -> str:
    return unicodedata.normalize("NFD", reading).replace("u\u0308", "v").encode("ascii", "ignore").decode()

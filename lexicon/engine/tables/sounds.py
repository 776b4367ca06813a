"""The toneless readings of Han characters."""

import unicodedata
from functools import cache

import numpy as np
from pypinyin.pinyin_dict import pinyin_dict

from lexicon.engine.folding import CODE_POINTS


def build() -> dict[str, np.ndarray]:
    commonest = {point: spellings[0] for point, spellings in readings().items()}
    names = ["", *sorted({spelling for spellings in readings().values() for spelling in spellings})]
    ids = {name: index for index, name in enumerate(names)}
    syllable = np.zeros(CODE_POINTS, np.uint16)
    syllable[list(commonest)] = [ids[spelling] for spelling in commonest.values()]
    return {"syllable": syllable, "names": np.array(names)}


def readings() -> dict[int, list[str]]:
    """Every reading of each code point, the commonest first."""
    return {point: list(dict.fromkeys(map(toneless, toned.split(",")))) for point, toned in pinyin_dict.items()}


@cache
def toneless(reading: str) -> str:
    return unicodedata.normalize("NFD", reading).replace("u\u0308", "v").encode("ascii", "ignore").decode()

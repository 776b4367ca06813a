"""One canonical form for each character, shared by the matcher, the classifier and the miner."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from lexicon.engine.cache import load_tables

CODE_POINTS = 0x110000
# The matcher reads these as "'". `fold_table` leaves them, since stored entries and models were folded by it.
CURLY_APOSTROPHES = "‘’ʼ"


@cache
def fold_table() -> np.ndarray:
    """Each code point's canonical code point (uint32), or 0 if it is invisible.

    Folds width, case, traditional forms, accents, and enclosed or styled letters and digits.
    """
    return load_tables("forms")["fold"]


@cache
def syllable_table() -> np.ndarray:
    """Each code point's commonest toneless reading, as an index (uint16) into `syllable_names`; 0 for none."""
    return load_tables("sounds")["syllable"]


@cache
def syllable_names() -> tuple[str, ...]:
    """The toneless syllables, with "v" for "ü". The first is empty."""
    return tuple(load_tables("sounds")["names"].tolist())


@cache
def ligatures() -> dict[int, str]:
    """The characters that stand for several letters or digits, such as ﬁ and ⑩, as a `str.translate` table."""
    tables = load_tables("forms")
    return dict(zip(tables["ligatures"].tolist(), tables["spelled_out"].tolist(), strict=True))


def fold_text(text: str) -> str:
    """The canonical form of a word: folded, without invisible characters, and with single spaces inside only."""
    folded = fold_table().take(encode(text.translate(ligatures())))
    return " ".join(decode(folded).replace("\0", "").split())


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' code points end to end (uint32, read-only), and bounds: text i is `bounds[i]:bounds[i + 1]`."""
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    return encode("".join(texts)), bounds


def encode(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def decode(points: np.ndarray) -> str:
    return points.astype(np.uint32, copy=False).tobytes().decode("utf-32-le", "surrogatepass")

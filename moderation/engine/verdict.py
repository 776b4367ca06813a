"""What the machine says of a message."""

from collections.abc import Sequence
from typing import Literal

import msgspec

Action = Literal["pass", "review", "block"]
HitAction = Literal["observe", "mask", "review", "block"]
Zone = Literal["ham", "risk", "spam"]
DETECTOR = "detector"


class Hit(msgspec.Struct, gc=False):
    """An entry or a detector's find. Offsets are code points into the text as sent, end exclusive."""

    word: str
    text: str
    start: int
    end: int
    kind: str
    category: str
    action: HitAction


class Point(msgspec.Struct, gc=False):
    """Where the message lies on the LGDNBF plane."""

    x: float
    y: float
    z: float
    distance: float
    zone: Zone


class Clue(msgspec.Struct, gc=False):
    """A span that moved the score: towards spam if its weight is positive."""

    text: str
    start: int
    end: int
    weight: float


class Versions(msgspec.Struct, frozen=True, gc=False):
    lexicon: int
    model: int | None


class Verdict(msgspec.Struct, gc=False):
    action: Action
    score: float | None
    categories: Sequence[str]
    hits: Sequence[Hit]
    point: Point | None
    decided_by: str
    versions: Versions


def mask(text: str, hits: Sequence[Hit]) -> str:
    """`text` with a star for each character of every hit but the `observe` ones. Hits come sorted by start."""
    if not hits:
        return text
    pieces, done = [], 0
    for hit in hits:
        if hit.action != "observe" and hit.end > done:
            start = max(hit.start, done)
            pieces += [text[done:start], "*" * (hit.end - start)]
            done = hit.end
    return "".join(pieces) + text[done:]

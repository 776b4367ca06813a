"""Built-in detectors of ways to reach an advertiser: links, phone numbers, and QQ and WeChat handles.

Every repetition in their patterns is bounded or possessive, so time is linear in the text.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lexicon.engine.detectors.batch import Batch, Found
from lexicon.engine.detectors.handles import find_qq, find_wechat
from lexicon.engine.detectors.links import find_links
from lexicon.engine.detectors.phones import find_phones

_FINDERS: dict[str, Callable[[Batch], Iterator[Found]]] = {
    "link": find_links,
    "phone": find_phones,
    "qq": find_qq,
    "wechat": find_wechat,
}
DETECTORS = tuple(_FINDERS)


@dataclass(frozen=True, slots=True)
class Detection:
    """`text[start:end]` is the address as written, without the words that announce it; `value` is its plain form."""

    detector: str
    start: int
    end: int
    value: str


def detect_many(texts: Sequence[str], names: Iterable[str] = DETECTORS) -> list[list[Detection]]:
    """What the named detectors find in each text, from left to right."""
    wanted = set(names)
    if unknown := wanted - _FINDERS.keys():
        raise ValueError(f"Unknown detector {min(unknown)!r}: choose from {', '.join(DETECTORS)}.")
    detections: list[list[Detection]] = [[] for _ in texts]
    if not wanted:
        return detections

    batch = Batch(texts)
    spans = sorted((*found, name) for name in wanted for found in _FINDERS[name](batch))
    for folded_start, folded_end, value, name in spans:
        start, end = batch.original_span(folded_start, folded_end)
        index = bisect_right(batch.starts, start) - 1
        offset = batch.starts[index]
        detections[index].append(Detection(name, start - offset, end - offset, value))
    return detections

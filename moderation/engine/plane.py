"""The LGDNBF plane as shapes in a box of SIZE by SIZE, whose y runs downwards as in SVG."""

import math
from dataclasses import dataclass

import numpy as np

from classifier.engine import Model, Thresholds, lgdnbf

SIZE = 1000
POINTS = 1500
FRAMED = 0.95  # a few very long texts would squeeze all the others into a corner


@dataclass(frozen=True, slots=True)
class Drawing:
    """SVG paths, and the values at the ends of the axes."""

    spam: str
    ham: str
    line: str
    rfs: str
    rfh: str
    risk_zone: str
    across: tuple[float, float]
    up: tuple[float, float]


def draw_plane(model: Model, thresholds: Thresholds) -> tuple[Drawing, Drawing]:
    """The plane itself, and the same turned so that the line lies flat and the distance to it points up."""
    x, y, is_spam = model.plane(POINTS)
    distance, along = lgdnbf.signed_distance(x, y, model.z), (x + y) / math.sqrt(2)
    extent = (min(float(np.quantile(np.minimum(x, y), 1 - FRAMED)), -1.0), 0.0)
    length = (extent[0] * math.sqrt(2), 0.0)
    reach = max(float(np.quantile(np.abs(distance), FRAMED)), 1.0)
    # A margin that is infinite lies just outside the picture.
    outside = 2 * max(-length[0], reach) + abs(model.z)
    offsets = np.clip([0, thresholds.rfs, -thresholds.rfh], -outside, outside)
    square = [(extent[0] + model.z - math.sqrt(2) * offset, model.z - math.sqrt(2) * offset) for offset in offsets]
    return (
        _draw(x, y, is_spam, square, extent, extent),
        _draw(along, distance, is_spam, [(offset, offset) for offset in offsets], length, (-reach, reach)),
    )


def _draw(
    x: np.ndarray,
    y: np.ndarray,
    is_spam: np.ndarray,
    lines: list[tuple[float, float]],
    across: tuple[float, float],
    up: tuple[float, float],
) -> Drawing:
    """Each of `lines` is given by its heights at the left and the right edge."""

    def down(heights: np.ndarray) -> np.ndarray:
        return np.rint(SIZE * (up[1] - heights) / (up[1] - up[0])).astype(int)

    points = np.column_stack([np.rint(SIZE * (x - across[0]) / (across[1] - across[0])).astype(int), down(y)])
    spam, ham = ("".join(f"M{left} {top}h0" for left, top in points[kind].tolist()) for kind in (is_spam, ~is_spam))
    ends = down(np.array(lines)).tolist()
    line, rfs, rfh = (f"M0 {left}L{SIZE} {right}" for left, right in ends)
    return Drawing(spam, ham, line, rfs, rfh, f"{rfs}V{ends[2][1]}L0 {ends[2][0]}Z", across, up)

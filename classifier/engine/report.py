"""An evaluation as one self-contained HTML page with three pictures."""

import base64
import io
import math
from collections.abc import Callable
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from classifier.engine import lgdnbf
from classifier.engine.budget import Thresholds
from classifier.engine.layers import BLOCK, PASS, REVIEW
from classifier.engine.metrics import measure

MAX_POINTS = 5000
HAM_COLOUR, SPAM_COLOUR = "#0072b2", "#d55e00"
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Menshen evaluation</title>
<style>
body {{ font: 16px system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }}
th {{ text-align: left; font-weight: normal; padding-right: 2rem }} td {{ text-align: right }} img {{ width: 100% }}
</style>
<h1>Menshen evaluation</h1>
<table>{rows}</table>
{pictures}
</html>
"""


def write_report(
    path: str | PathLike[str],
    is_spam: ArrayLike,
    score: ArrayLike,
    action: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    z: float,
    thresholds: Thresholds,
) -> None:
    """`action` holds indices into ACTIONS."""
    labels, scores, actions = np.asarray(is_spam, bool), np.asarray(score, float), np.asarray(action, int)
    figures = asdict(measure(labels, scores, actions))
    rows = "".join(f"<tr><th>{_label(name)}<td>{_format(value)}" for name, value in figures.items())
    pictures = (
        _picture("The plane", lambda axes: _draw_plane(axes, labels, np.asarray(x), np.asarray(y), z, thresholds)),
        _picture("ROC curve", lambda axes: _draw_roc(axes, labels, scores)),
        _picture("Errors against review share", lambda axes: _draw_review(axes, labels, scores, actions)),
    )
    Path(path).write_text(PAGE.format(rows=rows, pictures="\n".join(pictures)), encoding="utf-8")


def _label(name: str) -> str:
    return "1 − AUC" if name == "one_minus_auc" else name.replace("_", " ").capitalize()


def _format(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:.3%}"


def _picture(title: str, draw: Callable[[Axes], None]) -> str:
    figure = Figure(figsize=(7.5, 5), dpi=130, layout="constrained")
    axes = figure.subplots()
    draw(axes)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return (
        f'<h2>{title}</h2><img alt="{title}" src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'
    )


def _draw_plane(
    axes: Axes, is_spam: np.ndarray, x: np.ndarray, y: np.ndarray, z: float, thresholds: Thresholds
) -> None:
    # X and Y are nearly equal, so on plain axes every point would seem to lie on the line.
    along, across = -(x + z + y) / math.sqrt(2), lgdnbf.signed_distance(x, y, z)
    axes.set_xscale("asinh")  # before drawing, or the limits are those of a linear scale
    axes.set_yscale("asinh", linear_width=20)
    shown = np.random.default_rng(0).permutation(len(x))[:MAX_POINTS]
    for name, colour, points in (
        ("ham", HAM_COLOUR, shown[~is_spam[shown]]),
        ("spam", SPAM_COLOUR, shown[is_spam[shown]]),
    ):
        axes.scatter(along[points], across[points], s=5, color=colour, alpha=0.4, linewidths=0, label=name)
    axes.axhline(0, color="black", linewidth=1, label="X + Z = Y")
    for name, colour, factor, side in (
        ("RFS", SPAM_COLOUR, thresholds.rfs, 1),
        ("RFH", HAM_COLOUR, thresholds.rfh, -1),
    ):
        if math.isfinite(factor):
            axes.axhline(side * factor, color=colour, linestyle="--", label=f"{name} = {factor:.1f}")
    axes.set(xlabel="Along the line (the plane is turned by 45°)", ylabel="Distance to the line, towards spam")


def _draw_roc(axes: Axes, is_spam: np.ndarray, score: np.ndarray) -> None:
    order = np.argsort(-score)
    is_cut = np.diff(score[order], append=-1) != 0
    spam, ham = is_spam[order].cumsum()[is_cut], (~is_spam)[order].cumsum()[is_cut]
    axes.plot(100 * ham / max(1, (~is_spam).sum()), 100 * spam / max(1, is_spam.sum()), label="score")
    axes.set_xscale("symlog", linthresh=0.01)
    axes.set(xlabel="Ham taken for spam, %", ylabel="Spam caught, %", xlim=(0, 100))


def _draw_review(axes: Axes, is_spam: np.ndarray, score: np.ndarray, action: np.ndarray) -> None:
    is_wrong = ((score >= 0.5) != is_spam)[np.argsort(np.abs(score - 0.5))]
    errors_left = is_wrong.sum() - np.concatenate([[0], is_wrong.cumsum()])
    axes.plot(np.linspace(0, 100, len(errors_left)), errors_left, label="reviewing the least certain first")
    errors = (action == np.where(is_spam, PASS, BLOCK)).sum()
    axes.plot(100 * (action == REVIEW).sum() / max(1, len(action)), errors, "o", label="the scene's budgets")
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="Sent to review, %", ylabel="Errors left", xlim=(0, 100))

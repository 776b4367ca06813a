"""Measuring a scene on labelled records. Reviewers' rulings are left out: they would only repeat labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from classifier.engine import ACTIONS
from menshen.support.errors import Refusal
from moderation.engine.records import Record
from moderation.models import Label
from moderation.services.scanning import scan
from moderation.services.scenes import ServedScene


class Outcomes(NamedTuple):
    """One value a record. `action` indexes `ACTIONS`, and is the whole pipeline's, the lexicon included."""

    is_spam: np.ndarray
    score: np.ndarray
    action: np.ndarray
    x: np.ndarray
    y: np.ndarray
    z: float


def evaluate(records: Iterable[Record], served: ServedScene) -> Outcomes:
    if served.scorer is None:
        raise Refusal(f"Scene {served.policy.scene!r} has no model to evaluate. Import samples and run `train` first.")
    parts, z = [], 0.0
    for batch in scan(records, served, with_rulings=False):
        rows = []
        for record, _, verdict in batch:
            assert verdict.point
            z = verdict.point.z
            action = ACTIONS.index(verdict.action)
            rows.append((record.label == Label.SPAM, verdict.score, action, verdict.point.x, verdict.point.y))
        parts.append(np.array(rows, float))
    if not parts:
        raise Refusal("There are no records in what was given.")
    is_spam, score, actions, x, y = np.concatenate(parts).T
    return Outcomes(is_spam.astype(bool), score, actions.astype(int), x, y, z)

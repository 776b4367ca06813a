"""A trained model. It never changes, and may be used from several threads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.engine import lgdnbf, modelfile
from classifier.engine.budget import Budget, Thresholds, choose_thresholds
from classifier.engine.clues import Clue
from classifier.engine.layers import LAYER_NAMES, PASS, REVIEW, decide
from classifier.engine.metrics import measure
from classifier.engine.parameters import Parameters

if TYPE_CHECKING:
    from classifier.engine.scorer import Scorer

SQUEEZE_FROM = 20.0


@dataclass(frozen=True, slots=True)
class Scores:
    score: np.ndarray  # the calibrated probability of spam
    x: np.ndarray
    y: np.ndarray
    z: float
    distance: np.ndarray  # to the line, on either side
    zone: np.ndarray  # an index into ZONES
    action: np.ndarray  # an index into ACTIONS
    layer: np.ndarray  # an index into Model.layer_names
    category: np.ndarray  # an index into Model.categories; -1 for none, and for a message that passes


class Model:
    layer_names = LAYER_NAMES

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.categories: tuple[str, ...] = tuple(parameters.categories.names.tolist())
        self.z = lgdnbf.log_prior_odds(*parameters.linear.totals.tolist())

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        return cls(modelfile.load(data))

    def to_bytes(self) -> bytes:
        return modelfile.dump(self.parameters)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Facts for people, ready for JSON. The metrics are on unseen samples, under the default budget."""
        unseen = self.parameters.unseen
        spam, ham = self.parameters.linear.totals.tolist()
        margins = (lgdnbf.signed_distance(unseen.x.astype(float), unseen.y, self.z), unseen.log_odds)
        action, _ = decide(self.thresholds(Budget()).cuts, margins, unseen.is_familiar)
        return {
            "samples": spam + ham,
            "spam": spam,
            "ham": ham,
            "features": len(self.parameters.linear.keys),
            "z": self.z,
            "layers": list(self.layer_names),
            "categories": list(self.categories),
            "metrics": asdict(measure(unseen.is_spam, probability(unseen.log_odds.astype(float)), action)),
        }

    def thresholds(self, budget: Budget) -> Thresholds:
        return choose_thresholds(self.parameters.unseen, self.z, budget)

    def score(self, texts: Sequence[str], thresholds: Thresholds) -> Scores:
        readings = self._scorer.read(texts, categorise_from=thresholds.cuts[-1].pass_below)
        distance = lgdnbf.signed_distance(readings.x, readings.y, self.z)
        action, layer = decide(thresholds.cuts, (distance, readings.log_odds), readings.is_familiar)
        if not thresholds.cuts[0].pass_is_final and (padded := self._scorer.find_padded(texts, action == PASS)):
            action[padded], layer[padded] = REVIEW, len(self.layer_names) - 1
        action[readings.says_nothing] = PASS
        return Scores(
            score=probability(readings.log_odds),
            x=readings.x,
            y=readings.y,
            z=self.z,
            distance=np.abs(distance),
            zone=lgdnbf.zones(distance, thresholds.rfs, thresholds.rfh),
            action=action,
            layer=layer,
            category=np.where(action == PASS, -1, readings.category),
        )

    def clues(self, text: str, limit: int = 8) -> list[Clue]:
        """The spans of the text that moved its score most, strongest first."""
        return self._scorer.clues(text, limit)

    def plane(self, limit: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """X, Y and the label of a fair draw of unseen samples."""
        unseen = self.parameters.unseen  # in the order of a hash
        return unseen.x[:limit].astype(float), unseen.y[:limit].astype(float), unseen.is_spam[:limit].copy()

    @cached_property
    def _scorer(self) -> Scorer:
        from classifier.engine.scorer import Scorer  # noqa: PLC0415 - Numba is slow to import, and only scoring needs it

        return Scorer(self.parameters)


def probability(log_odds: np.ndarray) -> np.ndarray:
    """The logistic function, with huge odds squeezed so that they do not all round to 1."""
    size = np.abs(log_odds)
    squeezed = np.minimum(size, SQUEEZE_FROM + np.log1p(np.maximum(size - SQUEEZE_FROM, 0)))
    return 1 / (1 + np.exp(-np.copysign(squeezed, log_odds)))

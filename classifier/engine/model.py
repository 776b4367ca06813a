"""A trained model. It never changes, and may be used from several threads."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.engine import lgdnbf, modelfile
from classifier.engine.budget import Budget, Thresholds, choose_thresholds
from classifier.engine.clues import Clue
from classifier.engine.layers import LAYER_NAMES, Scores, decide, probability
from classifier.engine.metrics import measure
from classifier.engine.parameters import Parameters

if TYPE_CHECKING:
    from classifier.engine.scorer import Scorer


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
        return self._scorer.score(texts, thresholds.cuts)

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

        return Scorer(self.parameters, self.z)

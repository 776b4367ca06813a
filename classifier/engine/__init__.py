"""The layered LGDNBF classifier. Training is in `classifier.engine.training`, which serving never imports."""

from classifier.engine.budget import Budget, Thresholds
from classifier.engine.clues import Clue
from classifier.engine.layers import ACTIONS, Scores
from classifier.engine.lgdnbf import ZONES
from classifier.engine.model import Model
from classifier.engine.parameters import ModelError
from classifier.engine.warming import warm_up

__all__ = ["ACTIONS", "ZONES", "Budget", "Clue", "Model", "ModelError", "Scores", "Thresholds", "warm_up"]

"""Training, and the comparison of a new model with the active one. Serving never imports it."""

from classifier.engine.training.comparison import Comparison, is_worse
from classifier.engine.training.trainer import TrainingError, train

__all__ = ["Comparison", "TrainingError", "is_worse", "train"]

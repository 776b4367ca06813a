"""A GBDT that tells listed strings from the rest, and scores each string with a model that never saw it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

# The method: log loss, shallow trees, Newton leaves and a learning rate of 0.1.
METHOD = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "nthread": 1, "seed": 0}
# A lexicon gives only a few hundred positives, which unrestrained trees would learn by heart.
RESTRAINT = {"lambda": 30.0, "subsample": 0.7, "colsample_bynode": 0.3, "max_bin": 64}
FOLDS = 10
MOST_TREES = 200
PATIENCE = 15  # trees without a better held-out loss


@dataclass(frozen=True)
class Fit:
    scores: np.ndarray  # the chance that each string is listed, out of fold
    trees: int
    auc: float
    loss_curve: dict[str, list[float]]
    importances: dict[str, float]


class Model:
    """Trees that start from a linear model's log odds, which are ln(p / (1 - p)) if no feature says anything.

    From a constant start, so few positives give the trees only coarse steps, and they rank worse.
    """

    def __init__(self, table: np.ndarray, labels: np.ndarray, weights: np.ndarray, settings: dict[str, Any]) -> None:
        self._linear = LogisticRegression(alpha=33, solver="newton-cholesky").fit(table, labels, weights)
        self.training_rows = self.rows(table, labels, weights)
        self.booster = xgboost.Booster({**METHOD, **settings}, [self.training_rows])

    def rows(self, table: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> xgboost.DMatrix:
        start = self._linear.decision_function(table)
        return xgboost.DMatrix(table, labels, weight=weights, base_margin=start, nthread=1)

    def add_tree(self) -> None:
        self.booster.update(self.training_rows, self.booster.num_boosted_rounds())

    def loss(self, rows: xgboost.DMatrix) -> float:
        return float(self.booster.eval(rows).rpartition(":")[2])  # "[0] eval-logloss:0.0123"

    def contributions(self, table: np.ndarray) -> np.ndarray:
        """What each feature adds to each row's log odds."""
        by_trees = self.booster.predict(xgboost.DMatrix(table, nthread=1), pred_contribs=True)[:, :-1]
        return table * self._linear.coef_ + by_trees


def fit_out_of_fold(
    features: dict[str, np.ndarray], labels: np.ndarray, weights: np.ndarray, trends: dict[str, int]
) -> Fit:
    """`trends` gives 1 for a feature by which trees may only raise the score, and -1 where they may only lower it."""
    table = StandardScaler().fit_transform(np.arcsinh(np.nan_to_num(np.column_stack(list(features.values())))))
    settings = {**RESTRAINT, "monotone_constraints": tuple(trends.get(name, 0) for name in features)}
    splits = list(StratifiedKFold(min(FOLDS, labels.sum()), shuffle=True, random_state=0).split(table, labels))
    folds = []
    for train, held_out in splits:
        model = Model(table[train], labels[train], weights[train], settings)
        folds.append((model, model.rows(table[held_out], labels[held_out], weights[held_out])))
    trees, curve = _grow_in_step(folds)

    margins, effects = np.zeros(len(labels)), np.zeros(len(features))
    for (model, rows), (_, held_out) in zip(folds, splits, strict=True):
        margins[held_out] = model.booster.predict(rows, output_margin=True)
        effects += np.abs(model.contributions(table[held_out[labels[held_out]]])).sum(axis=0)
    shares = zip(features, (effects / effects.sum()).tolist(), strict=True)
    importances = dict(sorted(shares, key=lambda share: -share[1]))
    return Fit(_calibrated(margins, labels), trees, float(roc_auc_score(labels, margins)), curve, importances)


def _calibrated(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Restraint keeps the margins too close together, so they are stretched to fit the labels (Platt scaling)."""
    column = margins.reshape(-1, 1)
    return LogisticRegression().fit(column, labels).predict_proba(column)[:, 1]


def _grow_in_step(folds: list[tuple[Model, xgboost.DMatrix]]) -> tuple[int, dict[str, list[float]]]:
    """Grow every fold's model to the number of trees at which their mean held-out loss is least."""
    curve: dict[str, list[float]] = {"train": [], "held_out": []}
    for grown in range(1, MOST_TREES + 1):
        for model, _ in folds:
            model.add_tree()
        curve["train"].append(sum(model.loss(model.training_rows) for model, _ in folds) / len(folds))
        curve["held_out"].append(sum(model.loss(rows) for model, rows in folds) / len(folds))
        best = int(np.argmin(curve["held_out"])) + 1
        if grown - best >= PATIENCE:
            break
    for model, _ in folds:
        model.booster = model.booster[:best]
    return best, curve

"""A GBDT that tells listed strings from the rest, and scores each string with trees that never saw it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# The method: log loss, shallow trees, Newton leaves and a learning rate of 0.1.
METHOD = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "nthread": 1, "seed": 0}
# A lexicon gives only a few hundred positives, which unrestrained trees would learn by heart.
RESTRAINT = {"lambda": 10.0, "subsample": 0.7, "colsample_bynode": 0.3, "max_bin": 64}
FOLDS = 5
MOST_TREES = 400
PATIENCE = 20  # trees without a better held-out loss
LINEAR_SHARE = 0.5


@dataclass(frozen=True)
class Fit:
    scores: np.ndarray  # the chance that each string is listed, out of fold
    trees: int
    auc: float
    loss_curve: dict[str, list[float]]
    importances: dict[str, float]


def start_booster(rows: xgboost.DMatrix, settings: dict[str, Any]) -> xgboost.Booster:
    """A model with no trees yet, which gives every row the share of positives."""
    share = np.average(rows.get_label(), weights=rows.get_weight())
    return xgboost.Booster({**METHOD, **settings, "base_score": float(share)}, [rows])


def fit_out_of_fold(
    features: dict[str, np.ndarray], labels: np.ndarray, weights: np.ndarray, trends: dict[str, int]
) -> Fit:
    """`trends` gives 1 for a feature that may only raise the score, and -1 for one that may only lower it."""
    table = np.column_stack(list(features.values())).astype(np.float32)
    rows = xgboost.DMatrix(table, labels, weight=weights, feature_names=list(features), nthread=1)
    splits = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(table, labels))
    folds = [(rows.slice(train), rows.slice(held_out)) for train, held_out in splits]
    settings = {**RESTRAINT, "monotone_constraints": tuple(trends.get(name, 0) for name in features)}
    boosters, curve = _grow_in_step(folds, settings)

    # Trees give coarse steps where positives are few. A linear model of the same features orders the strings on a step.
    standard = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit_transform(table)
    margins = np.zeros(len(labels))
    gains: Counter[str] = Counter()
    for booster, (_, held_out_rows), (train, held_out) in zip(boosters, folds, splits, strict=True):
        linear = LogisticRegression(C=0.03, max_iter=1000).fit(standard[train], labels[train], weights[train])
        margins[held_out] = LINEAR_SHARE * linear.decision_function(standard[held_out])
        margins[held_out] += (1 - LINEAR_SHARE) * booster.predict(held_out_rows, output_margin=True)
        gains.update(booster.get_score(importance_type="total_gain"))
    importances = {name: gain / gains.total() for name, gain in gains.most_common()}
    auc = float(roc_auc_score(labels, margins))
    return Fit(expit(margins), boosters[0].num_boosted_rounds(), auc, curve, importances)


def _grow_in_step(
    folds: list[tuple[xgboost.DMatrix, xgboost.DMatrix]], settings: dict[str, Any]
) -> tuple[list[xgboost.Booster], dict[str, list[float]]]:
    """One model for each fold, cut back to the number of trees at which their mean held-out loss was least."""
    boosters = [start_booster(train, settings) for train, _ in folds]
    curve: dict[str, list[float]] = {"train": [], "held_out": []}
    for tree in range(MOST_TREES):
        losses = []
        for booster, fold in zip(boosters, folds, strict=True):
            booster.update(fold[0], tree)
            report = booster.eval_set(list(zip(fold, curve, strict=True)))  # "[0] train-logloss:0.1 held_out-…"
            losses.append([float(part.partition(":")[2]) for part in report.split()[1:]])
        for name, loss in zip(curve, np.mean(losses, axis=0).tolist(), strict=True):
            curve[name].append(loss)
        best = int(np.argmin(curve["held_out"]))
        if tree - best >= PATIENCE:
            break
    return [booster[: best + 1] for booster in boosters], curve

"""The LGDNBF paper's comparison on PU1 and PU3, in the corpora's own 10 folds, and the RFS and RFH of each corpus.

python -m benchmarks.lgdnbf_paper DATA_FOLDER
"""

import sys
import tarfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.classifier import TESTS, train_model
from classifier.engine import ACTIONS, ZONES, Budget, Model
from classifier.engine.lgdnbf import rfs_for_cost
from classifier.engine.metrics import measure
from classifier.engine.training import train

COSTS = (1, 9, 999)
# The PU corpora have too little ham for the default budget of 0.1%.
BUDGET = Budget(ham_blocked=0.01)
BLOCK, RISK = ACTIONS.index("block"), ZONES.index("risk")


def read_parts(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each mail's text, label and part."""
    rows = []
    for path in sorted(folder.glob("part*.tar.gz")):
        with tarfile.open(path) as archive:
            for file in filter(None, map(archive.extractfile, archive)):
                rows.append((file.read().decode("latin-1"), "spam" in path.name, path.name.partition("-")[0]))
    texts, is_spam, parts = zip(*rows, strict=True)
    return np.array(texts, object), np.array(is_spam), np.array(parts)


def calls(model: Model, texts: list[str]) -> dict[str, np.ndarray]:
    """Whether each method takes each text for spam."""
    budgets = {f"naive Bayes, λ = {cost}": Budget(rfs=rfs_for_cost(cost), minimum_risk=True) for cost in COSTS}
    budgets["RFS alone, for 1% of ham"] = Budget(BUDGET.ham_blocked, minimum_risk=True)
    budgets["layered, blocked for 1% of ham"] = BUDGET
    called = {name: model.score(texts, model.thresholds(budget)).action == BLOCK for name, budget in budgets.items()}
    scores = model.score(texts, model.thresholds(BUDGET))
    called["layered"] = np.where(scores.zone == RISK, scores.score >= 0.5, scores.zone > RISK)
    called["layered, by score alone"] = scores.score >= 0.5
    return called


def compare(name: str, texts: np.ndarray, is_spam: np.ndarray, parts: np.ndarray) -> Model:
    """Print the table, and return the last fold's model."""
    called: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(texts), bool))
    for part in np.unique(parts):
        model = train(texts[parts != part].tolist(), is_spam[parts != part])
        for method, values in calls(model, texts[parts == part].tolist()).items():
            called[method][parts == part] = values
    print(f"| {name} | Spam recall | Spam precision | Accuracy |")
    for method, values in called.items():
        metrics = measure(is_spam, values, values * BLOCK)
        print(f"| {method} | {metrics.spam_recall:.2%} | {metrics.spam_precision:.2%} | {metrics.accuracy:.2%} |")
    return model


def main(folder: Path) -> None:
    models = {name: compare(name, *read_parts(folder / "mail" / name)) for name in ("pu1", "pu3")}
    models |= {name: train_model(folder, name) for name in TESTS}
    print("| Corpus | Ham budget | RFS | RFH | Risk zone | RFS alone |")
    for name, model in models.items():
        for budget in (Budget(), BUDGET):
            layered, alone = model.thresholds(budget), model.thresholds(Budget(budget.ham_blocked, minimum_risk=True))
            print(
                f"| {name} | {budget.ham_blocked:.1%} | {layered.rfs:.1f} | {layered.rfh:.1f} "
                f"| {layered.expected_risk_share:.0%} | {alone.rfs:.1f} |"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

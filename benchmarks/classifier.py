"""The classifier's errors, beside those of a TF-IDF SVM.

python -m benchmarks.classifier DATA_FOLDER
"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import feature_extraction, pipeline, svm

from benchmarks.corpora import read_rows
from classifier.engine import Budget, Model
from classifier.engine.metrics import measure
from classifier.engine.training import train

# Each training corpus, and the test files that its model is measured on.
TESTS = {"spam_zh": ["spam_zh"], "cold": ["cold", "hed_cold"], "toxicn": ["toxicn"], "sms_en_uci": ["sms_en_uci"]}


def read_samples(folder: Path, corpus: str, split: str) -> tuple[list[str], np.ndarray]:
    rows = read_rows(folder, corpus, split)
    return [row["text"] for row in rows], np.array([row["label"] == "spam" for row in rows])


@cache
def train_model(folder: Path, corpus: str) -> Model:
    return train(*read_samples(folder, corpus, "train"))


@cache
def train_svm(folder: Path, corpus: str) -> Any:
    features = feature_extraction.text.TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=2)
    return pipeline.make_pipeline(features, svm.LinearSVC(random_state=0)).fit(*read_samples(folder, corpus, "train"))


def missed_at_one_in_a_thousand(score: np.ndarray, is_spam: np.ndarray) -> float:
    return (score[is_spam] <= np.quantile(score[~is_spam], 0.999, method="higher")).mean()


def main(folder: Path) -> None:
    print("| Test | Errors | SVM's | Ratio | Missed at 0.1% | SVM's | Ham blocked | Spam passed | Review |")
    for corpus, tests in TESTS.items():
        model, svm = train_model(folder, corpus), train_svm(folder, corpus)
        thresholds = model.thresholds(Budget())
        for test in tests:
            texts, is_spam = read_samples(folder, test, "test")
            ours, theirs = model.score(texts, thresholds), svm.decision_function(texts)
            metrics, their_errors = measure(is_spam, ours.score, ours.action), ((theirs > 0) != is_spam).sum()
            print(
                f"| {test} | {metrics.errors} | {their_errors} | {metrics.errors / their_errors:.3f} "
                f"| {missed_at_one_in_a_thousand(ours.score, is_spam):.1%} "
                f"| {missed_at_one_in_a_thousand(theirs, is_spam):.1%} "
                f"| {metrics.ham_blocked:.3%} | {metrics.spam_passed:.2%} | {metrics.review_share:.2%} |",
                flush=True,
            )
        if corpus == "toxicn":
            twins = read_rows(folder, "cntp", "test")
            plain, disguised = [row["original"] for row in twins], [row["text"] for row in twins]
            recalls = [(model.score(texts, thresholds).score >= 0.5).mean() for texts in (plain, disguised)]
            their_recalls = [svm.predict(texts).mean() for texts in (plain, disguised)]
            print(
                "Recall on cntp, plain and disguised: {:.1%}, {:.1%}; SVM {:.1%}, {:.1%}".format(
                    *recalls, *their_recalls
                )
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

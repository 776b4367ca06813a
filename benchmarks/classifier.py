"""The classifier's errors, beside those of a TF-IDF SVM, and the spam that padding hides from it.

python -m benchmarks.classifier DATA_FOLDER
"""

import random
import sys
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import feature_extraction, pipeline, svm

from benchmarks.corpora import mails_in, read_corpus, read_rows
from classifier.engine import ACTIONS, Budget, Model
from classifier.engine.layers import probability
from classifier.engine.metrics import measure
from classifier.engine.training import train
from moderation.engine.mail.reader import read_mail

# Each training corpus, and the test files that its model is measured on.
TESTS = {"spam_zh": ["spam_zh"], "cold": ["cold", "hed_cold"], "toxicn": ["toxicn"], "sms_en_uci": ["sms_en_uci"]}
MAIL = ("ccert-content", "spamassassin-content")


def read_samples(folder: Path, corpus: str, split: str) -> tuple[list[str], np.ndarray]:
    if corpus not in MAIL:
        texts, is_spam = read_corpus(folder, corpus, split)
        return texts, np.array(is_spam)
    ham, spam = (mails_in(folder, corpus, f"{split}-{label}") for label in ("ham", "spam"))
    return [read_mail(raw).text for raw in ham + spam], np.arange(len(ham + spam)) >= len(ham)


@cache
def train_model(folder: Path, corpus: str) -> Model:
    return train(*read_samples(folder, corpus, "train"))


@cache
def train_svm(folder: Path, corpus: str) -> Any:
    features = feature_extraction.text.TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=2)
    return pipeline.make_pipeline(features, svm.LinearSVC(random_state=0)).fit(*read_samples(folder, corpus, "train"))


def missed_at_one_in_a_thousand(score: np.ndarray, is_spam: np.ndarray) -> float:
    return (score[is_spam] <= np.quantile(score[~is_spam], 0.999, method="higher")).mean()


def accuracy(folder: Path) -> None:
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


def padding(folder: Path) -> None:
    """Each spam message that does not pass alone is put among five good paragraphs of at least 40 characters."""
    print("| Test | Spam | Passes when padded | Ham sent to review as padded |")
    for corpus in ("spam_zh", *MAIL):
        model, chance = train_model(folder, corpus), random.Random(0)
        texts, is_spam = read_samples(folder, corpus, "test")
        thresholds, passed = model.thresholds(Budget()), ACTIONS.index("pass")
        scores = model.score(texts, thresholds)
        paragraphs = [part for text in compress(texts, ~is_spam) for part in text.split("\n\n") if len(part) >= 40]
        padded = []
        for spam in compress(texts, is_spam & (scores.action != passed)):
            parts = chance.sample(paragraphs, 5)
            parts.insert(chance.randint(0, 5), spam)
            padded.append("\n\n".join(parts))
        passes = (model.score(padded, thresholds).action == passed).mean()
        is_suspected = (scores.action != passed) & (scores.score < probability(thresholds.cuts[-1].pass_below))
        print(f"| {corpus} | {len(padded):,} | {passes:.1%} | {is_suspected[~is_spam].mean():.2%} |", flush=True)


if __name__ == "__main__":
    accuracy(Path(sys.argv[1]))
    padding(Path(sys.argv[1]))

"""The classifier beside a TF-IDF SVM and fastText.

python -m benchmarks.classifier DATA_FOLDER [accuracy] [speed] [training]
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import read_rows
from classifier.engine import Budget, Model
from classifier.engine.metrics import measure
from classifier.engine.training import train

# Each training corpus, and the test files that its model is measured on.
TESTS = {"spam_zh": ["spam_zh"], "cold": ["cold", "hed_cold"], "toxicn": ["toxicn"], "sms_en_uci": ["sms_en_uci"]}
BATCH = 1000
ROUNDS = 3


def read_samples(folder: Path, corpus: str, split: str) -> tuple[list[str], np.ndarray]:
    rows = read_rows(folder, corpus, split)
    return [row["text"] for row in rows], np.array([row["label"] == "spam" for row in rows])


@cache
def train_model(folder: Path, corpus: str) -> Model:
    return train(*read_samples(folder, corpus, "train"))


@cache
def train_svm(folder: Path, corpus: str) -> Any:
    # Imported here, so that they do not count in the memory of training.
    from sklearn import feature_extraction, pipeline, svm  # noqa: PLC0415

    features = feature_extraction.text.TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=2)
    return pipeline.make_pipeline(features, svm.LinearSVC(random_state=0)).fit(*read_samples(folder, corpus, "train"))


def spaced(text: str) -> str:
    """fastText reads words, so each character is made one."""
    return " ".join(text.replace("\n", " "))


def train_fasttext(texts: list[str], is_spam: np.ndarray, dimensions: int) -> Any:
    import fasttext  # noqa: PLC0415

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "samples.txt"
        lines = (f"__label__{label} {spaced(text)}\n" for text, label in zip(texts, is_spam, strict=True))
        path.write_text("".join(lines), encoding="utf-8")
        return fasttext.train_supervised(str(path), wordNgrams=3, dim=dimensions, lr=0.5, thread=1, verbose=0)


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


def cpu_seconds(score: Callable[[list[str]], object], texts: list[str], batch: int) -> float:
    start = time.process_time()
    for first in range(0, len(texts), batch):
        score(texts[first : first + batch])
    return time.process_time() - start


def speed(folder: Path) -> None:
    samples = read_samples(folder, "spam_zh", "train")
    texts, _ = read_samples(folder, "spam_zh", "test")
    model, svm = train_model(folder, "spam_zh"), train_svm(folder, "spam_zh")
    default, narrow = train_fasttext(*samples, dimensions=100), train_fasttext(*samples, dimensions=16)
    thresholds = model.thresholds(Budget())
    scorers: dict[str, Callable[[list[str]], object]] = {
        "Menshen": lambda batch: model.score(batch, thresholds),
        "fastText, its default 100 dimensions": lambda batch: default.predict([spaced(text) for text in batch]),
        "fastText, 16 dimensions": lambda batch: narrow.predict([spaced(text) for text in batch]),
        "SVM": svm.decision_function,
    }
    print(f"| Scorer | Messages a CPU-second, {BATCH} at once | µs for one message |")
    # The scorers take turns, so that a busy spell of the machine slows them all.
    rounds = [
        [(cpu_seconds(score, texts, BATCH), cpu_seconds(score, texts[:1000], 1)) for score in scorers.values()]
        for _ in range(ROUNDS)
    ]
    for name, (in_batches, alone) in zip(scorers, np.min(rounds, axis=0), strict=True):
        print(f"| {name} | {len(texts) / in_batches:,.0f} | {alone * 1000:.0f} |")


def multiplied(texts: list[str], is_spam: np.ndarray, times: int) -> tuple[list[str], np.ndarray]:
    """The samples, and new ones that join a third each of three with the same label."""
    chance = random.Random(0)
    by_label = {label: [texts[index] for index in np.flatnonzero(is_spam == label)] for label in (False, True)}

    def spliced(label: bool) -> str:
        sources = chance.choices(by_label[label], k=3)
        return "".join(text[len(text) * part // 3 : len(text) * (part + 1) // 3] for part, text in enumerate(sources))

    labels = np.tile(is_spam, times)
    return texts + [spliced(label) for label in labels[len(texts) :].tolist()], labels


def measure_training(folder: Path, times: int) -> str:
    texts, is_spam = multiplied(*read_samples(folder, "spam_zh", "train"), times)
    start = time.process_time()
    size = len(train(texts, is_spam).to_bytes())
    seconds, peak_kib = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"| {len(texts):,} | {seconds:.0f} | {peak_kib / 2**20:.2f} | {size / 2**20:.1f} |"


def training(folder: Path) -> None:
    print("| Samples | CPU-seconds | Peak memory, GB | Model, MB |")
    for times in (1, 10):
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as fresh_process:
            print(fresh_process.submit(measure_training, folder, times).result(), flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (training, accuracy, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()

"""Learns to tell the categories of spam apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from classifier.engine.parameters import Categories
from classifier.engine.training.corpus import Corpus
from classifier.engine.training.svm import Loss, fit_svm

MAX_CATEGORIES = 32
MAX_FEATURES = 50_000
MAX_SAMPLES = 40_000


def fit_categories(corpus: Corpus, is_kept: np.ndarray, is_spam: np.ndarray, categories: Sequence[str]) -> Categories:
    """One SVM for each of the commonest categories against the other categories, on the kept features."""
    labelled = [sample for sample, category in enumerate(categories) if category and is_spam[sample]]
    names = sorted(name for name, _ in Counter(categories[sample] for sample in labelled).most_common(MAX_CATEGORIES))
    samples = np.random.default_rng(0).permutation(np.array(labelled, np.int64))[:MAX_SAMPLES]
    labels = np.array([categories[sample] for sample in samples], object)

    counts = corpus.count(samples, np.ones(len(is_spam), np.float32))
    present = np.flatnonzero(counts * is_kept)
    chosen = np.sort(present[np.argsort(-counts[present], kind="stable")[:MAX_FEATURES]])
    scales = np.zeros(len(counts), np.float32)
    scales[chosen] = (np.log(len(samples) / counts[chosen]) + 1) ** 2
    weights = np.zeros((len(chosen), len(names)), np.float16)
    for index, name in enumerate(names):
        svm = fit_svm(
            corpus.features, samples, labels == name, np.ones(len(samples)), Loss(1.0), scales, scales, power=0.5
        )
        weights[:, index] = svm.weights[chosen]
    return Categories(np.array(names, str), is_kept.cumsum()[chosen].astype(np.uint32), weights)

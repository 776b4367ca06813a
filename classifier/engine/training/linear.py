"""Fits naive Bayes and the SVMs, by the recipe that suits the samples' labels."""

from typing import NamedTuple

import numpy as np

from classifier.engine import lgdnbf
from classifier.engine.evidence import EMPHASIS, FRAGILE_FAMILIES, LENGTH_POWERS, likelihoods_and_scales
from classifier.engine.families import FAMILY_MASK, Family
from classifier.engine.parameters import Linear
from classifier.engine.training.corpus import Corpus
from classifier.engine.training.svm import Loss, Svm, fit_svm


class Prior(NamedTuple):
    """How large a feature's weight is expected to be, from how far it leans to one label."""

    smoothing: float  # added to each count; more of it trusts rare features less
    power: float  # of the leaning
    ham_factor: float  # for a feature that leans to ham
    by_family: np.ndarray = EMPHASIS


class Learner(NamedTuple):
    loss: Loss
    prior: Prior | None = None  # without one, the SVM's own scales serve
    refits: bool = False  # fit again, expecting more of the features that got large weights


Recipe = tuple[Learner, ...]  # one for each SVM

# What a text says matters more than its form, and its sounds outlast a disguise where its spelling does not.
_FORM = (Family.RAW, Family.SHAPE, Family.IN_SHORT_TEXT)
_WORDING = EMPHASIS * [2 if family == Family.CHARACTER else 0.3 if family in _FORM else 1 for family in Family]
_SOUNDS = (Family.SOUND, Family.SOUND_PAIR)
_SPEECH = _WORDING * [2 if family in _SOUNDS else 0.3 if family in FRAGILE_FAMILIES else 1 for family in Family]

PLAIN: Recipe = (Learner(Loss(3.0)), Learner(Loss(1.5)), Learner(Loss(1.0)))
# For labels that the text all but settles, as with adverts: believe every sample, and rare features too.
SHARP: Recipe = (PLAIN[0], Learner(Loss(5.0), Prior(0.5, 1.2, 2.0)), PLAIN[2])
# For labels that people dispute, as with abuse: doubt single samples. A text offends by something that it says, and
# harmless words, which mostly tell its topic, do little to excuse it.
TOLERANT: Recipe = (
    Learner(Loss(0.5), Prior(1.0, 1.0, 0.02, _SPEECH)),
    Learner(Loss(1.0, max_error=0.8), Prior(3.0, 1.3, 0.2, _WORDING)),
    Learner(Loss(0.5), Prior(1.0, 1.0, 0.3), refits=True),
)


def fit_linear(
    corpus: Corpus, samples: np.ndarray, is_spam: np.ndarray, weights: np.ndarray, min_count: int, recipe: Recipe
) -> Linear:
    labels = is_spam[samples]
    counts = np.stack([corpus.count(samples[labels], weights), corpus.count(samples[~labels], weights)])
    counts *= counts.sum(axis=0) >= min_count
    totals = np.array([labels.sum(), (~labels).sum()])
    _, _, all_scales = likelihoods_and_scales(corpus.keys, counts, totals)
    frequencies = counts.sum(axis=0)

    def fit(learner: Learner, scales: np.ndarray, power: float) -> Svm:
        def fit_once(variances: np.ndarray) -> Svm:
            # Only the variances' proportions count: the samples' vectors stay as long, on average, as with the scales.
            variances = variances * (scales @ frequencies / max(variances @ frequencies, 1e-9))
            return fit_svm(corpus.features, samples, labels, weights[samples], learner.loss, scales, variances, power)

        variances = scales if learner.prior is None else _variances(learner.prior, corpus.keys, counts) * (scales > 0)
        svm = fit_once(variances)
        return fit_once(np.sqrt(variances * np.abs(svm.weights))) if learner.refits else svm

    svms = map(fit, recipe, all_scales, LENGTH_POWERS, strict=True)
    svm_weights, biases, typical_sizes = map(np.array, zip(*svms, strict=True))
    return Linear(corpus.keys, counts.astype(np.uint32), totals, svm_weights.astype(np.float16), biases, typical_sizes)


def _variances(prior: Prior, keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    spam, ham = (lgdnbf.log_likelihoods(side / prior.smoothing) for side in counts)
    by_side = np.where(spam > ham, 1, prior.ham_factor)
    return np.abs(spam - ham) ** prior.power * by_side * prior.by_family.take(keys & FAMILY_MASK)

"""Trains every layer, and scores each sample with layers that have seen neither it nor its near-duplicates."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit

from classifier.engine import stacker
from classifier.engine.evidence import Evidence, lay_out, weigh
from classifier.engine.model import Model
from classifier.engine.padding import measure_spam, peak_limit
from classifier.engine.parameters import HeldOut, Parameters, Safeguards, Unseen
from classifier.engine.small_talk import harmless_phrases
from classifier.engine.training.categories import fit_categories
from classifier.engine.training.corpus import Corpus, read_corpus
from classifier.engine.training.duplicates import Grouping, group_texts
from classifier.engine.training.linear import PLAIN, SHARP, TOLERANT, Recipe, fit_linear
from classifier.engine.training.spelling import fit_spelling
from classifier.engine.training.stacking import fit_stacker, fit_vote

FOLDS = 5
MIN_SAMPLES_OF_EACH = 2
SMALL_CORPUS = 300
MIN_GROUPS_FOR_HASHING = 100
MIN_GROUPS_TO_CHOOSE = 500  # fewer cannot tell one recipe from another
MAX_GROUPS_FOR_SHARP = 30_000  # with more it gains too little to pay for a second round
DISPUTED_ERROR_SHARE = 0.05
LESSON_WEIGHT = 4
MAX_STACKER_SAMPLES = 300_000

Progress = Callable[[float, str], None]  # the share that is done, and the stage


class TrainingError(ValueError):
    """No model can be made from these samples."""


def train(
    texts: Sequence[str],
    is_spam: ArrayLike,
    categories: Sequence[str] | None = None,
    *,
    must_learn: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Model:
    """The same samples always give the same model.

    Every sample reaches the model. One that is marked `must_learn` and was misjudged while held out weighs more.
    """
    is_spam = np.asarray(is_spam, bool)
    must_learn = np.zeros(len(texts), bool) if must_learn is None else np.asarray(must_learn, bool)
    _check(texts, is_spam, must_learn, categories)
    report = progress or (lambda fraction, stage: None)

    report(0.0, "Reading samples")
    grouping = group_texts(texts)
    representatives = _representatives(grouping, is_spam)
    folds = _assign_folds(grouping.groups, is_spam, representatives)
    min_count = 1 if len(representatives) < SMALL_CORPUS else 2
    spelling = fit_spelling([texts[sample] for sample in representatives])
    corpus = read_corpus(texts, spelling, min_count, favoured=np.flatnonzero(must_learn))
    teachers = representatives[:MAX_STACKER_SAMPLES]
    recipe, evidence = _choose_recipe(corpus, is_spam, folds, min_count, teachers, report)
    log_odds = _held_out_log_odds(evidence, is_spam, folds, teachers, report)

    report(0.85, "Learning from all samples")
    weights = np.where(must_learn & ((log_odds >= 0) != is_spam), LESSON_WEIGHT, 1).astype(np.float32)
    linear = fit_linear(corpus, np.arange(len(texts)), is_spam, weights, min_count, recipe)
    is_kept = linear.counts.sum(axis=0) > 0
    fingerprints, first = np.unique(grouping.fingerprints.astype(np.uint32), return_index=True)
    x, y, unseen_odds = (array[representatives].astype(np.float32) for array in (evidence.x, evidence.y, log_odds))
    clean = representatives[~is_spam[representatives] & (unseen_odds < 0)]
    parameters = Parameters(
        spelling,
        replace(
            linear, keys=linear.keys[is_kept], counts=linear.counts[:, is_kept], weights=linear.weights[:, is_kept]
        ),
        fit_stacker(evidence.columns[teachers], is_spam[teachers]),
        fit_categories(corpus, is_kept, is_spam, () if categories is None else categories),
        _fit_safeguards([texts[sample] for sample in np.flatnonzero(is_spam).tolist()], evidence.peak[clean]),
        Unseen(is_spam[representatives], x, y, unseen_odds, evidence.is_familiar[representatives]),
        HeldOut(fingerprints, log_odds[first] >= 0),
    )
    report(1.0, "Done")
    return Model(parameters)


def _choose_recipe(
    corpus: Corpus, is_spam: np.ndarray, folds: np.ndarray, min_count: int, teachers: np.ndarray, report: Progress
) -> tuple[Recipe, Evidence]:
    """The plain recipe, or the one that its errors suggest, whichever does better on held-out samples."""

    def attempt(recipe: Recipe, done: float) -> tuple[Evidence, np.ndarray]:
        """The evidence, and each teacher's vote towards its own label."""
        report(done, "Scoring held-out samples")
        evidence = _held_out_evidence(corpus, is_spam, folds, min_count, recipe)
        _, votes = fit_vote(evidence.columns[teachers], is_spam[teachers])
        return evidence, np.where(is_spam[teachers], votes, -votes)

    plain, plain_votes = attempt(PLAIN, 0.1)
    recipe = TOLERANT if (plain_votes < 0).mean() > DISPUTED_ERROR_SHARE else SHARP
    if len(teachers) < MIN_GROUPS_TO_CHOOSE or (recipe is SHARP and len(teachers) > MAX_GROUPS_FOR_SHARP):
        return PLAIN, plain
    other, other_votes = attempt(recipe, 0.4)
    return (recipe, other) if log_expit(other_votes).sum() > log_expit(plain_votes).sum() else (PLAIN, plain)


def _held_out_evidence(
    corpus: Corpus, is_spam: np.ndarray, folds: np.ndarray, min_count: int, recipe: Recipe
) -> Evidence:
    weights = np.ones(len(is_spam), np.float32)
    parts = []
    for fold in range(FOLDS):
        linear = fit_linear(corpus, np.flatnonzero(folds != fold), is_spam, weights, min_count, recipe)
        models = lay_out(linear, np.arange(1, len(linear.keys) + 1, dtype=np.uint32), len(linear.keys) + 1)
        parts.append(weigh(models, corpus.select(np.flatnonzero(folds == fold))))
    places = np.argsort(np.argsort(folds, kind="stable"))
    return Evidence(*(np.concatenate(arrays)[places] for arrays in zip(*parts, strict=True)))


def _held_out_log_odds(
    evidence: Evidence, is_spam: np.ndarray, folds: np.ndarray, teachers: np.ndarray, report: Progress
) -> np.ndarray:
    log_odds = np.empty(len(is_spam))
    for fold in range(FOLDS):
        report(0.65 + 0.2 * fold / FOLDS, "Calibrating")
        others, own = teachers[folds[teachers] != fold], folds == fold
        fitted = fit_stacker(evidence.columns[others], is_spam[others])
        log_odds[own] = stacker.log_odds(fitted, Evidence(*(array[own] for array in evidence)))
    return log_odds


def _fit_safeguards(spam: list[str], ham_peaks: np.ndarray) -> Safeguards:
    return Safeguards(
        np.array(harmless_phrases(spam), str), np.array(measure_spam(spam)), np.array(peak_limit(ham_peaks))
    )


def _check(texts: Sequence[str], is_spam: np.ndarray, must_learn: np.ndarray, categories: Sequence[str] | None) -> None:
    for name, values in (("labels", is_spam), ("must_learn marks", must_learn), ("categories", categories)):
        if values is not None and len(values) != len(texts):
            raise TrainingError(f"There are {len(texts)} texts but {len(values)} {name}.")
    spam, ham = is_spam.sum(), (~is_spam).sum()
    if min(spam, ham) < MIN_SAMPLES_OF_EACH:
        raise TrainingError(
            f"Training needs at least {MIN_SAMPLES_OF_EACH} spam and {MIN_SAMPLES_OF_EACH} ham samples; "
            f"there are {spam} spam and {ham} ham."
        )


def _representatives(grouping: Grouping, is_spam: np.ndarray) -> np.ndarray:
    """One sample of each label from each group, in the order of a hash: a thousand copies prove no more than one."""
    order = np.lexsort((grouping.fingerprints, is_spam, grouping.groups))
    groups, labels = grouping.groups[order], is_spam[order]
    return order[np.concatenate([[True], (groups[1:] != groups[:-1]) | (labels[1:] != labels[:-1])])]


def _assign_folds(groups: np.ndarray, is_spam: np.ndarray, representatives: np.ndarray) -> np.ndarray:
    """A group's hash picks its fold, which therefore stays the same as samples come and go."""
    labels = is_spam[representatives]
    if min(labels.sum(), (~labels).sum()) >= MIN_GROUPS_FOR_HASHING:
        return (groups % FOLDS).astype(np.int64)
    # Chance could put most of a rare label in one fold, so the groups are dealt in turn, label by label.
    distinct, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.lexsort((distinct, is_spam[first])))[group] % FOLDS

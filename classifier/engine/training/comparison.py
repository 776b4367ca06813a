"""Decides whether a new model is worse than the active one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classifier.engine.budget import Budget
from classifier.engine.model import Model
from classifier.engine.training.duplicates import group_texts

NOISE_DEVIATIONS = 2.33  # an equally good model is refused once in a hundred times


@dataclass(frozen=True, slots=True)
class Comparison:
    worse: bool
    holdout_size: int
    new_errors: int
    active_errors: int


def is_worse(
    new: Model, active: Model, texts: Sequence[str], is_spam: ArrayLike, must_learn: ArrayLike | None = None
) -> Comparison:
    """Compare the two on the current samples, each as the model judged it without having learned from it.

    The new model is worse if it errs more, beyond noise, on all of them or on the `must_learn` ones alone, so that a
    large bad import cannot outvote the reviewers.
    """
    is_spam = np.asarray(is_spam, bool)
    grouping = group_texts(texts)
    _, groups = np.unique(grouping.groups, return_inverse=True)
    new_calls, new_is_fair = _unseen_calls(new, texts, grouping.fingerprints, groups)
    active_calls, active_is_fair = _unseen_calls(active, texts, grouping.fingerprints, groups)
    is_fair = new_is_fair & active_is_fair
    new_wrong, active_wrong = (new_calls != is_spam) & is_fair, (active_calls != is_spam) & is_fair
    extra_errors = new_wrong.astype(int) - active_wrong
    worse = _beyond_noise(extra_errors, groups)
    if must_learn is not None:
        worse |= _beyond_noise(extra_errors * np.asarray(must_learn, bool), groups)
    return Comparison(worse, int(is_fair.sum()), int(new_wrong.sum()), int(active_wrong.sum()))


def _unseen_calls(
    model: Model, texts: Sequence[str], fingerprints: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether the model takes each text for spam, and whether that was said without having seen the text's like."""
    held_out, fingerprints = model.parameters.held_out, fingerprints.astype(np.uint32)
    places = held_out.fingerprints.searchsorted(fingerprints).clip(max=len(held_out.fingerprints) - 1)
    was_sample = held_out.fingerprints[places] == fingerprints
    calls = held_out.called_spam[places]
    is_new = ~np.isin(groups, groups[was_sample])
    if is_new.any():
        new_texts = [texts[index] for index in np.flatnonzero(is_new).tolist()]
        calls[is_new] = model.score(new_texts, model.thresholds(Budget())).score >= 0.5
    return calls, was_sample | is_new


def _beyond_noise(extra_errors: np.ndarray, groups: np.ndarray) -> bool:
    """McNemar's test, with a group of near-duplicates as one observation."""
    by_group = np.sign(np.bincount(groups, extra_errors))
    return bool(by_group.sum() > NOISE_DEVIATIONS * np.sqrt(np.count_nonzero(by_group)))

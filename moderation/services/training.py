"""Training a scene's model. Importing this loads the learning libraries, so serving processes do not."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from classifier.engine import Thresholds
from classifier.engine.training import Comparison, TrainingError, is_worse, train
from classifier.models import ModelVersion
from classifier.services import (
    activate_model,
    active_versions,
    delete_models,
    is_active_model_damaged,
    load_active_model,
    prune_models,
    store_model,
)
from menshen.support.database import forget_overwritten
from moderation.models import DEFAULT_SCENE, Run, Scene
from moderation.services.runs import NothingToDo, Outcome, Progress, confirm_lease
from moderation.services.samples import read_corpus

SAMPLES_TO_STOP_BORROWING = 1000


def train_scene(run: Run, progress: Progress) -> Outcome:
    """Train on the scene's samples, and activate the model unless it is worse than the active one."""
    scene = Scene.objects.get(slug=str(run.scene_id))
    read_at = timezone.now()
    progress(0, "reading samples")
    corpus = read_corpus(scene.slug)
    versions = ModelVersion.objects.filter(scene=scene.slug).defer("data")
    # A text can be pieced together from a model's hashed n-grams, so these go when their successor comes.
    erased_at = scene.samples_erased_at
    outdated = list(versions.filter(samples_read_at__lte=erased_at).values_list("pk", flat=True)) if erased_at else []
    newest = versions.first()
    is_unchanged = newest and newest.samples_fingerprint == corpus.fingerprint and not outdated
    if run.nightly and is_unchanged and not is_active_model_damaged(scene.slug):
        # The same model would come out again, and would undo a rollback.
        raise NothingToDo(gettext_noop("The samples have not changed since the last training."))
    if run.nightly and not newest and _is_better_off_borrowing(len(corpus.texts)):
        raise NothingToDo(gettext_noop("It has few samples of its own, and goes on borrowing the default model."))
    try:
        model = train(corpus.texts, corpus.is_spam, corpus.categories, must_learn=corpus.decided, progress=progress)
    except TrainingError as error:
        raise NothingToDo(f"Scene {scene.slug!r} cannot be trained: {error}{_forget(outdated)}") from error

    active = load_active_model(scene.slug)
    comparison = is_worse(model, active.model, corpus.texts, corpus.is_spam, corpus.decided) if active else None
    follows_erasure = active is not None and active.version in outdated
    refusal = comparison if comparison and comparison.worse and not follows_erasure else None
    with transaction.atomic():
        confirm_lease(run)
        version = store_model(
            scene.slug,
            model,
            samples_read_at=read_at,
            samples_fingerprint=corpus.fingerprint,
            comparison=asdict(comparison) if comparison else None,
        )
        if not refusal:
            activate_model(version, author=run.requested_by)
    text = _describe(version, refusal) + _forget(outdated) + _shortfalls(model.thresholds(scene.budget), scene)
    prune_models(scene.slug)
    return Outcome(text, {"version": version.pk, "live": not refusal})


def _is_better_off_borrowing(samples: int) -> bool:
    """A few decisions make a far worse model than the borrowed one, and are too few for a comparison to show it."""
    if not (lent := active_versions().get(DEFAULT_SCENE)):
        return False
    summary = ModelVersion.objects.values_list("summary", flat=True).get(pk=lent[0])
    return samples < min(SAMPLES_TO_STOP_BORROWING, summary["samples"])


def _forget(versions: list[int]) -> str:
    if not versions:
        return ""
    delete_models(versions)
    forget_overwritten()
    return f" Versions deleted because they had learned from erased samples: {len(versions)}."


def _describe(version: ModelVersion, refusal: Comparison | None) -> str:
    spam, ham = version.summary["spam"], version.summary["ham"]
    trained = f"Trained version {version.pk} for scene {version.scene!r} on {spam:,} spam and {ham:,} ham."
    if not refusal:
        return f"{trained} It is live."
    return (
        f"{trained} It is not live: it makes {refusal.new_errors:,} errors on {refusal.holdout_size:,} held-out"
        f" samples, and the active model makes {refusal.active_errors:,}."
    )


def _shortfalls(thresholds: Thresholds, scene: Scene) -> str:
    text = ""
    if thresholds.ham_needed:
        text += (
            f" It sends to review instead of blocking: to block at most {scene.ham_blocked_percent:g}% of good"
            f" messages it needs {thresholds.ham_needed:,} more ham samples."
        )
        if thresholds.keepable_ham_budget is not None:
            text += f" It could keep a budget of {thresholds.keepable_ham_budget:.2%} now."
    if not thresholds.keeps_spam_budget and not scene.minimum_risk:
        text += f" It cannot yet promise to pass at most {scene.spam_passed_percent:g}% of spam."
    return text

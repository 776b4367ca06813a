"""Training a scene's model. Importing this loads the learning libraries, so serving processes do not."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from classifier.engine.training import TrainingError, is_worse, train
from classifier.models import ModelVersion
from classifier.services import activate_model, load_active_model, store_model
from moderation.models import Run, Scene
from moderation.services.runs import NothingToDo, Outcome, Progress, confirm_lease
from moderation.services.samples import read_corpus


def train_scene(run: Run, progress: Progress) -> Outcome:
    """Train on the scene's samples, and activate the model unless it is worse than the active one."""
    scene = Scene.objects.get(slug=str(run.scene_id))
    read_at = timezone.now()
    progress(0, "reading samples")
    corpus = read_corpus(scene.slug)
    versions = ModelVersion.objects.filter(scene=scene.slug).defer("data")
    active = load_active_model(scene.slug)
    erased_since_active = bool(
        active
        and scene.samples_erased_at
        and scene.samples_erased_at >= versions.get(pk=active.version).samples_read_at
    )
    newest = versions.first()
    if run.nightly and newest and newest.samples_fingerprint == corpus.fingerprint and not erased_since_active:
        # The same model would come out again, and would undo a rollback.
        raise NothingToDo(f"The samples have not changed since version {newest.pk}.")
    try:
        model = train(corpus.texts, corpus.is_spam, corpus.categories, must_learn=corpus.decided, progress=progress)
    except TrainingError as error:
        raise NothingToDo(f"Scene {scene.slug!r} cannot be trained: {error}") from error

    comparison = active and is_worse(model, active.model, corpus.texts, corpus.is_spam, corpus.decided)
    goes_live = not comparison or not comparison.worse or erased_since_active
    with transaction.atomic():
        confirm_lease(run)
        version = store_model(
            scene.slug,
            model,
            samples_read_at=read_at,
            samples_fingerprint=corpus.fingerprint,
            comparison=asdict(comparison) if comparison else None,
        )
        if goes_live:
            activate_model(version, author=run.requested_by)

    spam = int(corpus.is_spam.sum())
    lines = [
        f"Trained version {version.pk} for scene {scene.slug!r} on {spam:,} spam and {len(corpus.texts) - spam:,} ham."
    ]
    if comparison and not goes_live:
        lines.append(
            f"It is not live: it makes {comparison.new_errors:,} errors on {comparison.holdout_size:,} held-out"
            f" samples, and the active model makes {comparison.active_errors:,}."
        )
    else:
        lines.append("It is live.")
    thresholds = model.thresholds(scene.budget)
    if thresholds.ham_needed:
        lines.append(
            f"It sends to review instead of blocking: to block at most {scene.ham_blocked_percent:g}% of good"
            f" messages it needs {thresholds.ham_needed:,} more ham samples."
        )
        if thresholds.keepable_ham_budget is not None:
            lines.append(f"It could keep a budget of {thresholds.keepable_ham_budget:.2%} now.")
    return Outcome(" ".join(lines), {"version": version.pk, "live": goes_live})

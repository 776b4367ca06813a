"""The training worker's round: queue what the night has made due, then do all that is queued."""

from django.utils.module_loading import import_string
from django.utils.translation import gettext_noop

from moderation.models import Run, Sample, Scene
from moderation.services import runs
from moderation.services.examples import withdraw_erased_candidates

WORK = {
    Run.Kind.TRAINING: "moderation.services.training.train_scene",
    Run.Kind.MINING: "moderation.services.mining.mine_candidates",
}


def perform_runs() -> None:
    runs.fail_abandoned_runs()
    withdraw_erased_candidates()
    trainings = [(Run.Kind.TRAINING, slug) for slug in Scene.objects.values_list("slug", flat=True)]
    for kind, scene in [*trainings, (Run.Kind.MINING, None)]:
        if runs.is_due(kind, scene):
            runs.request_nightly_run(kind, scene)
    for run in Run.objects.filter(state=Run.State.QUEUED).order_by("pk"):
        runs.perform_queued(run, _work)


def _work(run: Run, progress: runs.Progress) -> runs.Outcome:
    samples = Sample.objects.visible()
    if not (samples.filter(scene=run.scene_id) if run.scene_id else samples).exists():
        raise runs.NothingToDo(gettext_noop("There are no samples to learn from yet."))
    # By name, so that the learning libraries load only now, and never in a scoring worker.
    return import_string(WORK[Run.Kind(run.kind)])(run, progress)

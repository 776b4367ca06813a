"""What is wrong with the installation, for the dashboard and the metrics."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.models import Activation
from classifier.services import active_versions
from lexicon.models import LexiconVersion
from moderation.models import Delivery, Message, Process, Run, Status
from moderation.services import processes

TIME_TO_LOAD = timedelta(seconds=30)
LONGEST_WAIT = timedelta(minutes=1)
LONGEST_DELIVERY = timedelta(hours=1)
WITHOUT_WORKER = {
    "scoring": gettext_lazy("No scoring worker is running, so asynchronous messages get no verdict."),
    "training": gettext_lazy(
        "The training worker is silent, so nothing is trained or mined. Check it, beat and the broker."
    ),
    "delivery": gettext_lazy(
        "The delivery worker is silent, so webhooks and released mail wait. Check it, beat and the broker."
    ),
}


class Trouble(NamedTuple):
    kind: str
    text: str
    run: Run | None = None


def troubles() -> list[Trouble]:
    alive = list(processes.alive().defer("counts"))
    return [*_missing_workers(alive), *_late_scoring(), *_late_webhooks(), *_failed_nights(), *_old_versions(alive)]


def oldest_pending() -> datetime | None:
    return Message.objects.filter(status=Status.PENDING).order_by("pk").values_list("created_at", flat=True).first()


def _missing_workers(alive: list[Process]) -> Iterator[Trouble]:
    present = {process.role for process in alive}
    if Run.objects.filter(state=Run.State.RUNNING, lease_until__gt=timezone.now()).exists():
        present.add("training")
    return (Trouble("worker_missing", str(text)) for role, text in WITHOUT_WORKER.items() if role not in present)


def _late_scoring() -> Iterator[Trouble]:
    if (oldest := oldest_pending()) and timezone.now() - oldest > LONGEST_WAIT:
        yield Trouble("scoring_late", _("Asynchronous messages have waited over a minute for their verdicts."))


def _late_webhooks() -> Iterator[Trouble]:
    """A receiver that is down or slow gathers a backlog, which nothing else would show."""
    waiting = Delivery.objects.filter(state=Delivery.State.PENDING, webhook__enabled=True)
    if waiting.filter(created_at__lt=timezone.now() - LONGEST_DELIVERY).exists():
        yield Trouble("webhook_late", _("Webhook events have waited over an hour for their receiver."))


def _failed_nights() -> Iterator[Trouble]:
    """Failures that no later run of the same job has made good."""
    ended = Run.objects.exclude(finished_at=None).order_by()
    latest = ended.values("kind", "scene").annotate(latest=Max("pk")).values("latest")
    for run in Run.objects.filter(pk__in=latest, state=Run.State.FAILED).defer("figures"):
        job = f"{run.get_kind_display()} ({run.scene_id})" if run.scene_id else run.get_kind_display()
        yield Trouble("run_failed", _("The last run failed: %(job)s.") % {"job": job}, run)


def _old_versions(alive: list[Process]) -> Iterator[Trouble]:
    """A process that refuses a damaged version, or fails to load it, goes on reporting the one before."""
    serving = [process for process in alive if process.lexicon_version is not None]
    number, published = LexiconVersion.objects.values_list("number", "created_at").first() or (0, timezone.now())
    if any(process.lexicon_version != number and process.seen_at > published + TIME_TO_LOAD for process in serving):
        text = _("Lexicon version %(number)s could not be loaded, so an older one serves. The log has the cause.")
        yield Trouble("version_refused", text % {"number": number})

    activated = dict(Activation.objects.order_by().values_list("version__scene").annotate(Max("created_at")))
    for scene, (version, _checksum) in active_versions().items():
        due = activated.get(scene, timezone.now()) + TIME_TO_LOAD
        if any(process.model_versions.get(scene) != version and process.seen_at > due for process in serving):
            text = _("Model version %(number)s of the scene %(scene)s could not be loaded. The log has the cause.")
            yield Trouble("version_refused", text % {"number": version, "scene": scene})

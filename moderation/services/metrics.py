"""The whole installation's Prometheus metrics. They come from the database, so every web process gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric

from moderation.models import Delivery, HeldMail, Message, Process, QueueItem, Run, Scene, Status
from moderation.services import counters, monitoring, processes

TROUBLES = ("worker_missing", "scoring_late", "webhook_late", "run_failed", "version_refused")


def collect() -> Iterator[Metric]:
    alive = list(processes.alive())
    yield from _counts(alive)
    yield from _versions(alive)
    yield from _backlogs()
    yield from _runs()
    found = Counter(trouble.kind for trouble in monitoring.troubles())
    yield _gauge("troubles", "Warnings on the dashboard.", ["kind"], ((kind, found[kind]) for kind in TROUBLES))


def _counts(alive: list[Process]) -> Iterable[Metric]:
    families = {own.name: Metric(own.name, own.documentation, own.type) for own in counters.registry.collect()}
    for process in alive:
        for family, name, labels, value in process.counts:
            if family in families:  # during an upgrade, another release may count other things
                families[family].add_sample(name, {**labels, "process": process.name}, value)
    return families.values()


def _versions(alive: list[Process]) -> Iterator[Metric]:
    roles = Counter(dict.fromkeys(monitoring.WITHOUT_WORKER, 0))  # an alert on 0 needs the series to be there
    roles.update(process.role for process in alive)
    yield _gauge("processes", "Processes that report.", ["role"], roles.items())
    lexicons = ((process.name, process.lexicon_version) for process in alive if process.lexicon_version is not None)
    yield _gauge("lexicon_version", "The lexicon version in use.", ["process"], lexicons)
    models = ((process.name, *model) for process in alive for model in process.model_versions.items())
    yield _gauge("model_version", "The model version in use.", ["process", "scene"], models)


def _backlogs() -> Iterator[Metric]:
    pending = Message.objects.filter(status=Status.PENDING).count()
    yield _gauge("pending_messages", "Asynchronous messages without a verdict.", [], [(pending,)])
    yield _gauge("pending_oldest_seconds", "The age of the oldest.", [], [(_age(monitoring.oldest_pending()),)])

    rows = QueueItem.objects.values_list("scene").annotate(count=Count("*"), oldest=Min("queued_at"))
    queues = dict.fromkeys(Scene.objects.values_list("slug", flat=True), (0, 0.0))
    queues |= {slug: (count, _age(oldest)) for slug, count, oldest in rows}
    yield _gauge("queue_items", "Items that wait for a reviewer.", ["scene"], ((s, q[0]) for s, q in queues.items()))
    yield _gauge("queue_oldest_seconds", "The age of the oldest.", ["scene"], ((s, q[1]) for s, q in queues.items()))

    events = Delivery.objects.filter(state=Delivery.State.PENDING).count()
    yield _gauge("pending_webhook_events", "Events that no receiver has taken yet.", [], [(events,)])
    held = HeldMail.objects.filter(released_at=None).exclude(record__message__decided_action="block").count()
    yield _gauge("held_mails", "Held mails that are neither released nor blocked.", [], [(held,)])


def _runs() -> Iterator[Metric]:
    ended = Run.objects.exclude(finished_at=None).order_by().values_list("kind", "scene", "state")
    rows = ((kind, scene or "", state, at.timestamp()) for kind, scene, state, at in ended.annotate(Max("finished_at")))
    labels = ["kind", "scene", "state"]
    yield _gauge("last_run_timestamp_seconds", "When a training or mining last ended in this state.", labels, rows)


def _gauge(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    """Each row holds the labels' values, then the number."""
    gauge = GaugeMetricFamily(f"menshen_{name}", meaning, labels=labels)
    for *values, number in rows:
        gauge.add_metric(values, number)
    return gauge


def _age(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0

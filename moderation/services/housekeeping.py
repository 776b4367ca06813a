"""The round that keeps storage from growing without need. Several may run at once."""

import time
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from classifier.services import prune_models
from lexicon.services.versions import prune_snapshots
from menshen.support.database import forget_overwritten
from moderation.models import Delivery, Run, Scene
from moderation.services.retention import remove_old_messages
from moderation.services.sample_imports import discard_abandoned_imports

ROUND_SECONDS = 50  # the next round goes on
BATCH = 500
RUNS_KEPT_FOR = timedelta(days=90)
DELIVERIES_KEPT_FOR = timedelta(days=30)
_DONE = object()


def clean_up() -> None:
    """The jobs take their steps in turn, so that a long one holds up no other."""
    deadline = time.monotonic() + ROUND_SECONDS
    scenes = list(Scene.objects.values_list("slug", "retention_days"))
    for slug, _ in scenes:
        prune_models(slug)
    discard_abandoned_imports()
    jobs = deque([prune_snapshots(), _prune_deliveries(), _prune_runs(), _prune_sessions()])
    jobs += [remove_old_messages(slug) for slug, days in scenes if days]
    has_removed = False
    while jobs and (started := time.monotonic()) < deadline:
        job = jobs.popleft()
        if next(job, _DONE) is not _DONE:
            has_removed = True
            jobs.append(job)
            time.sleep(time.monotonic() - started)  # half of the time is left to other writers
    if has_removed:
        forget_overwritten()


def _prune_deliveries() -> Iterator[None]:
    """An event that has not arrived stays, to be sent again. Goes by id, since no index has their times."""
    cutoff, last = timezone.now() - DELIVERIES_KEPT_FOR, 0
    arrived = Delivery.objects.filter(state=Delivery.State.DELIVERED).order_by("pk")
    while old := [
        pk for pk, made in arrived.filter(pk__gt=last).values_list("pk", "created_at")[:BATCH] if made < cutoff
    ]:
        yield from _delete(arrived.filter(pk__in=old, due_at__lt=cutoff))
        last = old[-1]


def _prune_runs() -> Iterator[None]:
    """The last run of each job and outcome stays, for the pages and the metrics."""
    latest = Run.objects.order_by().values("kind", "scene", "state").annotate(latest=Max("pk")).values("latest")
    return _delete(Run.objects.filter(finished_at__lt=timezone.now() - RUNS_KEPT_FOR).exclude(pk__in=latest))


def _prune_sessions() -> Iterator[None]:
    return _delete(Session.objects.filter(expire_date__lt=timezone.now()))


def _delete(rows: QuerySet[Any]) -> Iterator[None]:
    while rows.exists():  # most rounds find nothing, and need not take the write lock
        with transaction.atomic():
            # Locked, so that a row which has just been put to use again is left alone.
            ids = list(rows.select_for_update(skip_locked=True).values_list("pk", flat=True)[:BATCH])
            rows.model.objects.filter(pk__in=ids).delete()
        yield

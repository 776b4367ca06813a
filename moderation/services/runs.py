"""The record of training and mining: one of each at a time across all hosts, under a lease."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from menshen.support.database import lock
from menshen.support.errors import Refusal
from menshen.support.wake import wake
from moderation.models import Run

logger = logging.getLogger(__name__)
TASK = "moderation.tasks.perform_runs"
LEASE = timedelta(seconds=90)
HEARTBEAT_SECONDS = 2
RETRY_AFTER = timedelta(hours=1)

Progress = Callable[[float, str], None]


class Outcome(NamedTuple):
    text: str
    figures: dict[str, Any]


class NothingToDo(Refusal):
    """The run has too little to learn from, and changes nothing."""


Work = Callable[[Run, Progress], Outcome]


def request_run(kind: str, scene: str | None, *, user: User | None = None) -> Run:
    """Ask the training worker for a run, unless the same one already waits."""
    with transaction.atomic():
        lock("runs")
        run, _ = Run.objects.update_or_create(
            kind=kind, scene_id=scene, state=Run.State.QUEUED, defaults={"requested_by": user, "nightly": False}
        )
        wake(TASK)
    return run


@transaction.atomic
def request_nightly_run(kind: str, scene: str | None) -> None:
    lock("runs")
    # In this order, a run that another host starts meanwhile is seen as queued or as started.
    if not Run.objects.filter(kind=kind, scene=scene, state=Run.State.QUEUED).exists() and is_due(kind, scene):
        Run.objects.create(kind=kind, scene_id=scene, nightly=True)


def is_due(kind: str, scene: str | None) -> bool:
    """Whether nothing has succeeded since the last nightly hour. A night that was missed is thus caught up."""
    runs = Run.objects.filter(kind=kind, scene=scene, started_at__gte=last_night())
    # A failure is tried again, but not every minute.
    return not runs.exclude(state=Run.State.FAILED, finished_at__lt=timezone.now() - RETRY_AFTER).exists()


def last_night() -> datetime:
    now = timezone.localtime()
    tonight = now.replace(hour=settings.NIGHTLY_HOUR, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now else tonight - timedelta(days=1)


def fail_abandoned_runs() -> None:
    now = timezone.now()
    abandoned = Run.objects.filter(state=Run.State.RUNNING, lease_until__lt=now)
    if abandoned.exists():
        abandoned.update(
            state=Run.State.FAILED,
            finished_at=now,
            stage="",
            outcome=gettext_noop("Its process ended before it finished."),
        )


def perform_queued(run: Run, work: Work) -> None:
    """Do a queued run, unless another worker took it or one of its kind is running."""
    try:
        with transaction.atomic():
            claimed = Run.objects.filter(pk=run.pk, state=Run.State.QUEUED).update(**_starting())
    except IntegrityError:
        return
    if claimed:
        run.refresh_from_db()
        try:
            _perform(run, work, lambda fraction, stage: None)
        except NothingToDo:
            pass
        except Exception:
            logger.exception("%s failed.", run)


def perform_now(kind: str, scene: str | None, work: Work, progress: Progress) -> Run:
    """Do a run in this process, after any of its kind that is running."""
    while True:
        fail_abandoned_runs()
        try:
            with transaction.atomic():
                run = Run.objects.create(kind=kind, scene_id=scene, **_starting())
            break
        except IntegrityError:
            progress(0, f"waiting for another {kind} run")
            time.sleep(1)
    _perform(run, work, progress)
    run.refresh_from_db()
    return run


def confirm_lease(run: Run) -> None:
    """Call in the transaction that stores a run's results: a run that was given up for dead must store none."""
    if not Run.objects.filter(pk=run.pk, state=Run.State.RUNNING).update(lease_until=timezone.now() + LEASE):
        raise Refusal("The run stood still for too long and was given up.")


def _starting() -> dict[str, Any]:
    now = timezone.now()
    return {"state": Run.State.RUNNING, "started_at": now, "lease_until": now + LEASE}


def _perform(run: Run, work: Work, show: Progress) -> None:
    def progress(fraction: float, stage: str) -> None:
        run.progress, run.stage = fraction, stage
        show(fraction, stage)

    finished = threading.Event()
    heartbeat = threading.Thread(target=_keep_lease, args=(run, finished), daemon=True)
    heartbeat.start()
    try:
        outcome = work(run, progress)
        result = {"state": Run.State.DONE, "outcome": outcome.text, "figures": outcome.figures, "progress": 1}
    except NothingToDo as reason:
        result = {"state": Run.State.SKIPPED, "outcome": str(reason)}
        raise
    except BaseException as error:
        result = {"state": Run.State.FAILED, "outcome": f"{type(error).__name__}: {error}"}
        raise
    finally:
        finished.set()
        heartbeat.join()
        Run.objects.filter(pk=run.pk).update(**result, stage="", finished_at=timezone.now())


def _keep_lease(run: Run, finished: threading.Event) -> None:
    while not finished.wait(HEARTBEAT_SECONDS):
        try:
            running = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING)
            running.update(progress=run.progress, stage=run.stage, lease_until=timezone.now() + LEASE)
        except DatabaseError as error:
            logger.warning("Could not renew the lease of %s: %s", run, error)
            connection.close()
    connection.close()

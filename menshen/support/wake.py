"""Tells a worker that the database holds work for it."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import transaction

logger = logging.getLogger(__name__)
PAUSE_SECONDS = 0.05
# A thread of its own, so that no request waits for a broker that is slow or down.
_sender = ThreadPoolExecutor(1, "wake")
_unsent: set[str] = set()
_broker_is_down = False


def wake(task: str) -> None:
    """Send `task` once the transaction commits. A lost wake-up only delays the work until the next sweep."""
    transaction.on_commit(partial(_send_soon, task))


def _send_soon(task: str) -> None:
    from menshen.celery import app  # noqa: PLC0415  (most commands never need Celery)

    if task not in _unsent:
        _unsent.add(task)
        _sender.submit(_send_and_pause, task, app.send_task)


def _send_and_pause(task: str, send_task: Callable[..., object]) -> None:
    _unsent.discard(task)
    send_now(task, send_task)
    time.sleep(PAUSE_SECONDS)  # one wake-up then stands for all the work that came meanwhile


def send_now(task: str, send_task: Callable[..., object]) -> None:
    """Never raises, and logs only the first failure of an outage."""
    global _broker_is_down
    try:
        send_task(task, ignore_result=True)
        _broker_is_down = False
    except Exception as error:
        if not _broker_is_down:
            logger.warning("The broker did not take %s, so a later sweep will do its work: %s", task, error)
        _broker_is_down = True

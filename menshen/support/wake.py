"""Tells a worker that the database holds work for it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import transaction

PAUSE_SECONDS = 0.05
# A thread of its own, so that no request waits for a broker that is slow or down.
_sender = ThreadPoolExecutor(1, "wake")
_unsent: set[str] = set()


def wake(task: str) -> None:
    """Send `task` once the transaction commits. A lost wake-up only delays the work until the next sweep."""
    transaction.on_commit(partial(_send_soon, task))


def _send_soon(task: str) -> None:
    from menshen.celery import send  # noqa: PLC0415  (most commands never need Celery)

    if task not in _unsent:
        _unsent.add(task)
        _sender.submit(_send_and_pause, task, send)


def _send_and_pause(task: str, send: Callable[[str], None]) -> None:
    _unsent.discard(task)
    send(task)
    time.sleep(PAUSE_SECONDS)  # one wake-up then stands for all the work that came meanwhile

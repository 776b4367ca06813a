"""Tells a worker that the database holds work for it."""

import logging
import time
from functools import partial

from django.db import transaction

logger = logging.getLogger(__name__)
PAUSE_AFTER_FAILURE = 5.0
_paused_until = 0.0


def wake(task: str) -> None:
    """Send `task` once the transaction commits. A lost wake-up only delays the work until the next sweep."""
    transaction.on_commit(partial(_send, task))


def _send(task: str) -> None:
    from menshen.celery import app  # noqa: PLC0415  (most commands never need Celery)

    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task(task, ignore_result=True)
    except Exception as error:
        # Requests must not each wait out a connection to a broker that is down.
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        logger.warning("The broker did not take %s, so the next sweep will do its work: %s", task, error)

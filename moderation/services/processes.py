"""Each long-lived process reports to the database, which so knows which are alive and what they serve."""

import logging
import os
import socket
import time
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from menshen.support.database import DATABASE_ERRORS, atomic_in_turn
from moderation.models import Process

logger = logging.getLogger(__name__)
REPORT_SECONDS = 5
PATIENCE = timedelta(seconds=30)
TRAINING_PATIENCE = timedelta(seconds=120)  # it reports only between rounds
FORGOTTEN_AFTER = timedelta(days=1)
_last_report = (-float("inf"), False)


def report(role: str, **state: Any) -> bool:
    """Say that this process is alive, unless it just has. False if the database did not take it."""
    global _last_report
    if time.monotonic() - _last_report[0] >= REPORT_SECONDS:
        _last_report = (time.monotonic(), _last_report[1])
        _last_report = (_last_report[0], _store(role, state))
    return _last_report[1]


def alive() -> QuerySet[Process]:
    now = timezone.now()
    recent = Q(seen_at__gt=now - PATIENCE) | Q(role="training", seen_at__gt=now - TRAINING_PATIENCE)
    return Process.objects.filter(recent).order_by("name")


def _store(role: str, state: dict[str, Any]) -> bool:
    now = timezone.now()
    try:
        with atomic_in_turn():
            fields = {"role": role, "seen_at": now, **state}
            if Process.objects.update_or_create(name=f"{role}@{_address()}", defaults=fields)[1]:
                Process.objects.filter(seen_at__lt=now - FORGOTTEN_AFTER).delete()
    except DATABASE_ERRORS as error:
        logger.warning("The %s process could not report to the database: %s", role, error)
        connection.close()
        return False
    return True


@cache
def _address() -> str:
    """Cached, so that the training worker's short-lived children report as their parent."""
    return f"{socket.gethostname()}:{os.getpid()}"

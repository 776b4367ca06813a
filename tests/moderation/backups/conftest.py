from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from uuid import uuid4

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.db import connections
from django.db.utils import ConnectionHandler
from django.utils import timezone

from menshen import environment
from moderation.models import Attempt, Delivery, QueueItem, Scene
from moderation.services import queue, retention, steps, tallies
from moderation.services.backups.schema import is_transient
from tests.moderation.console.site import arrive, furnish


def contents():
    """Every row of every table, as the ORM reads it."""
    models = [model for model in apps.get_models(include_auto_created=True) if not is_transient(model)]
    return {model._meta.label: {row[model._meta.pk.attname]: row for row in model.objects.values()} for model in models}


@pytest.fixture
def empty_database(request, transactional_db, tmp_path, monkeypatch):
    """Inside `with empty_database(kind)`, this thread works on a new database that has no tables."""
    numbers = count()

    @contextmanager
    def use(kind=settings.TEST_DATABASE):
        home = tmp_path / f"home{next(numbers)}"
        home.mkdir()
        monkeypatch.setenv(
            "DATABASE_URL", request.getfixturevalue("postgres").new_database() if kind == "postgres" else ""
        )
        usual = connections["default"]
        connections["default"] = ConnectionHandler({"default": environment.database(home)})["default"]
        try:
            yield
        finally:
            connections["default"].close()
            connections["default"] = usual
            ContentType.objects.clear_cache()

    return use


@pytest.fixture
def site(transactional_db, trained, list_word):
    """An installation with rows in every table."""
    furnish(list_word)
    reviewer = User.objects.get()
    reviewer.user_permissions.add(Permission.objects.first())
    LogEntry.objects.log_actions(reviewer.pk, Scene.objects.all(), action_flag=2)
    Attempt.objects.create(delivery=Delivery.objects.first(), outcome="200")
    [old, _] = arrive(["低价香烟批发，欢迎来电咨询", "😀 \\N\t\r\n\\."], timedelta(days=9))
    queue.tend()
    steps.decide_step(uuid4(), old.pk, [], "block", reviewer=reviewer)
    QueueItem.objects.update(queued_at=timezone.now().replace(microsecond=0))
    tallies.update_tallies()
    Scene.objects.update(retention_days=1)
    list(retention.remove_old_messages("default"))

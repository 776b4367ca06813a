"""The time and the queries of every page, on a site that `benchmarks.large_site` has filled.

MENSHEN_HOME=FOLDER python -m benchmarks.pages
"""

import os
import time
from collections.abc import Iterator
from datetime import timedelta
from statistics import median

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
django.setup()

# ruff: noqa: E402  (models need the set-up above)
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from menshen.navigation import SECTIONS
from moderation.models import EntryHit, Message, QueueItem
from moderation.services import serving
from moderation.services.tallies import update_tallies

ROUNDS = 5
TARGET_MS = 300


def addresses() -> Iterator[str]:
    for links in SECTIONS.values():
        yield from (reverse(name) for _, _, name, _ in links)
    for model in admin.site._registry:
        if newest := model._default_manager.order_by("pk").last():
            yield reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_change", args=[newest.pk])
    word = EntryHit.objects.values_list("word").annotate(hits=Count("*")).order_by("-hits")[0][0]
    day = timezone.localdate() - timedelta(days=20)
    searches = ["text=明天", "text=in no message", "author=user0", f"word={word}", f"word={word}&text=in no message"]
    searches += ["scene=mail", "decision=block", f"since={day}&until={day}&action=block", "sender=nobody"]
    yield from (f"{reverse('admin:moderation_message_changelist')}?{search}" for search in searches)
    yield from ("/dashboard/?days=30", "/dashboard/?days=30&scene=chat", "/lexicon/upload/")
    budgets = "ham_blocked_percent=0.3&spam_passed_percent=5"
    yield f"/plane/default/preview?{budgets}"
    yield f"/plane/default/proposals?{budgets}&audit_percent=0.1&daily_capacity=1500"
    yield from (
        "/admin/lexicon/entry/?o=-6",
        "/admin/moderation/sample/?q=in no message",
        "/admin/moderation/sample/?label__exact=spam",
    )


def measure(client: Client, address: str) -> tuple[float, float, int]:
    """Median milliseconds by the clock and of CPU, and the number of queries."""
    clock, cpu = [], []
    for _ in range(ROUNDS):
        with CaptureQueriesContext(connection) as queries:
            started = time.perf_counter(), time.thread_time()
            status = client.get(address).status_code
            clock.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.thread_time() - started[1]))
        assert status == 200, (address, status)
    return median(clock), median(cpu), len(queries)


def main() -> None:
    print(f"{Message.objects.count():,} messages, {QueueItem.objects.count():,} waiting")
    update_tallies()  # as the worker does every minute
    serving.start("web")
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)[0])
    print("clock ms  CPU ms  queries")
    for address in addresses():
        clock, cpu, queries = measure(client, address)
        print(f"{clock:8.0f} {cpu:7.0f} {queries:8}  {address}{'  MISSED' * (clock > TARGET_MS)}", flush=True)


if __name__ == "__main__":
    main()

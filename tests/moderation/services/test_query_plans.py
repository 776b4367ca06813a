"""SQLite uses a partial index only for a query that spells its condition as the index does."""

import re
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection

from moderation.services import queue, scoring
from moderation.services.decisions import decide, decided_by_people
from tests.moderation.mail.mails import CLEAN, mail

pytestmark = pytest.mark.only_on("sqlite")
GROWING = re.compile(r"SCAN moderation_(message|decision|entryhit|sample|delivery)\b(?!.* message_pending)")


@contextmanager
def planned():
    """The steps of the plan of every query that the block makes."""
    queries, steps = [], []

    def note(execute, sql, parameters, many, context):
        if not many and sql.startswith(("SELECT", "UPDATE", "DELETE")):
            queries.append((sql, parameters))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note):
        yield steps
    with connection.cursor() as cursor:
        steps += [row[-1] for sql, given in queries for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", given)]


def test_no_message_reads_a_whole_table_on_its_way(api, list_word):
    list_word("香烟")
    with planned() as steps:
        waiting, _ = (api.moderate("香烟", client_id="twice", author="writer") for _ in range(2))
        api.send("/api/v1/messages", {"text": "你好"})
        assert api.post("/api/v1/moderate", mail(CLEAN), "message/rfc822").status_code == 200
        scoring.drain_pending()
        queue.tend()
        decide(waiting["id"], "block", reviewer=None)
    assert any("message_decided" in step for step in steps)
    assert list(filter(GROWING.match, steps)) == []


def test_a_site_made_by_django_5_has_its_indexes_used(transactional_db, api, admin_client):
    call_command("migrate", "moderation", "0003", verbosity=0)
    with connection.cursor() as cursor:
        for name, definition in {
            "message_decided": 'moderation_message (digest, scene_id) WHERE (decided_at IS NOT NULL AND NOT "expired")',
            "decision_audit": 'moderation_decision (created_at) WHERE "audit"',
        }.items():
            cursor.execute(f"DROP INDEX {name}")
            cursor.execute(f"CREATE INDEX {name} ON {definition}")
    call_command("migrate", verbosity=0)

    for index, use in [
        ("message_decided", lambda: api.moderate("你好")),
        ("message_decided", decided_by_people().filter(digest="0").exists),
        ("decision_audit", lambda: admin_client.get("/dashboard/")),
    ]:
        with planned() as steps:
            use()
        assert any(index in step for step in steps)

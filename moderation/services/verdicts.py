"""Storing messages and their verdicts, with the hits and queue items that follow. Call inside a transaction."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.db import transaction

from menshen.support.database import insert_rows, stored_now, update_rows
from moderation.engine.verdict import DETECTOR, Verdict
from moderation.models import EntryHit, Message
from moderation.services import queue
from moderation.services.answers import status_after
from moderation.services.counters import count_verdicts
from moderation.services.scenes import ServedScene

_encode = msgspec.json.Encoder().encode
_VERDICT_COLUMNS = ("status", "action", "score", "verdict_json", "shadow")
_MESSAGE_COLUMNS = ("id", "created_at", "scene_id", "client_id", "reference", "author", "text", "digest")


class Arrival(msgspec.Struct, gc=False):
    """A message on its way into the database. Its strings are storable."""

    id: str
    served: ServedScene
    text: str
    digest: str
    reference: str = ""
    author: str = ""
    verdict: Verdict | None = None


def store_messages(arrivals: Sequence[Arrival], client_id: int | None) -> None:
    """Insert new messages. Those without a verdict are pending."""
    now = stored_now()
    rows = (
        (
            new.id,
            now,
            new.served.policy.scene,
            client_id,
            new.reference,
            new.author,
            new.text,
            new.digest,
            *_verdict_values(new),
        )
        for new in arrivals
    )
    insert_rows(Message, _MESSAGE_COLUMNS + _VERDICT_COLUMNS, rows)
    _follow_up(arrivals)


def store_verdicts(arrivals: Sequence[Arrival]) -> None:
    """Give pending messages, which the caller has locked, their verdicts."""
    update_rows(Message, _VERDICT_COLUMNS, [(*_verdict_values(scored), scored.id) for scored in arrivals])
    _follow_up(arrivals)


def _verdict_values(arrival: Arrival) -> tuple[Any, ...]:
    verdict, shadow = arrival.verdict, arrival.served.scene.shadow
    status = status_after(verdict, shadow=shadow)
    if verdict is None:
        return status, "", None, "", False
    return status, verdict.action, verdict.score, _encode(verdict).decode(), shadow


def _follow_up(arrivals: Sequence[Arrival]) -> None:
    judged = [(arrival.id, arrival.served.scene, arrival.verdict) for arrival in arrivals if arrival.verdict]
    hits = {
        (message_id, hit.word, hit.action)
        for message_id, _, verdict in judged
        for hit in verdict.hits
        if hit.kind != DETECTOR
    }
    if hits:
        insert_rows(EntryHit, ("message_id", "word", "action"), hits)
    queue.admit(judged)
    transaction.on_commit(lambda: count_verdicts((scene.slug, verdict.action) for _, scene, verdict in judged))

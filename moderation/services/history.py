"""Searching messages, newest first, in steps that each read a bounded number of them."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from lexicon.engine.files.word_cells import guard
from moderation.models import EntryHit, Message, Scene
from moderation.models.messages import decode_verdict, first_id_at
from moderation.services.tallies import start_of

READ_IN_A_STEP = 50_000
EXPORTED_IN_A_STEP = 1000
UNDECIDED = "none"
COLUMNS = [
    *("id", "received", "scene", "client", "client_id", "author", "text", "verdict", "score", "categories", "words"),
    *("decision", "decided_category", "decided", "sender", "recipients"),
]
# Read as plain rows: model objects would cost more than all the rest.
_EXPORTED_FIELDS = [
    *("id", "created_at", "scene", "client__name", "reference", "author", "text", "action", "score", "verdict_json"),
    *("decided_action", "decided_category", "decided_at", "mail__sender", "mail__recipients"),
]


@dataclass(frozen=True)
class Search:
    text: str = ""
    author: str = ""
    word: str = ""
    scene: Scene | None = None
    action: str = ""
    decision: str = ""
    since: date | None = None
    until: date | None = None
    sender: str = ""
    recipient: str = ""


class Step(NamedTuple):
    messages: list[Message]
    go_on_before: UUID | None  # none when all have been read


def search_step(search: Search, before: UUID | None, limit: int) -> Step:
    """Up to `limit` matches among the next READ_IN_A_STEP messages that are older than `before`."""
    matches, last = _next_matches(search, before)
    found = list(matches.prefetch_related("scene", "client", "mail")[:limit])
    return Step(found, found[-1].pk if len(found) == limit else last)


def export_csv(search: Search) -> Iterator[str]:
    """Every match. No cell is one that a spreadsheet would run."""
    yield "\ufeff" + _as_csv([COLUMNS])  # the mark makes Excel read UTF-8
    before, zone = None, timezone.get_current_timezone()
    while True:
        matches, last = _next_matches(search, before)
        rows = list(matches.values_list(*_EXPORTED_FIELDS, named=True)[:EXPORTED_IN_A_STEP])
        yield _as_csv([guard(cell) if cell else "" for cell in _cells(row, zone)] for row in rows)
        if not (before := rows[-1].id if len(rows) == EXPORTED_IN_A_STEP else last):
            return


def by_same_author(message: Message) -> QuerySet[Message]:
    """Authors are scoped to the client that sent them."""
    return Message.objects.filter(author__gt="", author=message.author, client=message.client_id)


def _next_matches(search: Search, before: UUID | None) -> tuple[QuerySet[Message], UUID | None]:
    """The matches in one step's messages, and the oldest of those messages unless they are the last."""
    bounds = {"gte": _first_id_on(search.since)} if search.since else {}
    ends = [_first_id_on(search.until, 1)] if search.until else []
    if ends := [*ends, before] if before else ends:
        bounds["lt"] = min(ends)
    last = next(iter(_by_index(search, bounds).values_list("pk", flat=True)[READ_IN_A_STEP - 1 : READ_IN_A_STEP]), None)
    return _by_index(search, bounds | {"gte": last} if last else bounds).filter(_conditions(search)), last


def _first_id_on(day: date, days_later: int = 0) -> UUID:
    return first_id_at(start_of(min(day, date.max - timedelta(days=2)) + timedelta(days=days_later)))


def _by_index(search: Search, bounds: dict[str, UUID]) -> QuerySet[Message]:
    """The messages that the indexes on time, word and author leave."""

    def within(column: str) -> dict[str, UUID]:
        return {f"{column}__{side}": pk for side, pk in bounds.items()}

    # Lists of ids, which the database walks in order; otherwise it would read every row to sort them.
    listed = []
    if search.word:
        listed.append(Q(pk__in=EntryHit.objects.filter(word=search.word, **within("message")).values("message")))
    if search.author:
        listed.append(
            Q(pk__in=Message.objects.filter(author__gt="", author=search.author, **within("pk")).values("pk"))
        )
    return Message.objects.filter(*listed or [Q(**within("pk"))]).order_by("-pk")


def _conditions(search: Search) -> Q:
    wanted = {
        "text__icontains": search.text,
        "scene": search.scene,
        "action": search.action,
        "mail__recipients__icontains": search.recipient,
    }
    found = Q(**{lookup: value for lookup, value in wanted.items() if value})
    if search.decision:
        found &= Q(decided_action="" if search.decision == UNDECIDED else search.decision)
    if search.sender:
        found &= Q(mail__sender__icontains=search.sender) | Q(mail__shown_sender__icontains=search.sender)
    return found


def _cells(row: Any, zone: tzinfo) -> list[str | None]:
    verdict = decode_verdict(row.verdict_json) if row.verdict_json else None
    return [
        row.id.hex,
        _stamp(row.created_at, zone),
        row.scene,
        row.client__name,
        row.reference,
        row.author,
        row.text,
        row.action,
        "" if row.score is None else str(row.score),
        "|".join(verdict.categories) if verdict else "",
        "|".join({hit.word: None for hit in verdict.hits}) if verdict else "",
        row.decided_action,
        row.decided_category,
        _stamp(row.decided_at, zone),
        row.mail__sender,
        row.mail__recipients,
    ]


def _stamp(moment: datetime | None, zone: tzinfo) -> str:
    return moment.astimezone(zone).isoformat(timespec="seconds") if moment else ""


def _as_csv(rows: Iterable[list[str]]) -> str:
    buffer = io.StringIO()
    # Every cell is quoted, or a spreadsheet that splits at semicolons would find new cells inside a text.
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue()

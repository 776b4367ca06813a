"""Publishing the lexicon: each edit that changes something becomes a version, which every process picks up."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from lexicon.engine.compiled import Lexicon
from lexicon.engine.snapshot import FORMAT, Listing, Snapshot, SnapshotError, dated, differences
from lexicon.models import AllowedPhrase, Change, Entry, LexiconVersion
from lexicon.models.versions import Edit
from menshen.support.database import insert_rows, lock
from menshen.support.errors import Refusal
from menshen.support.live import Live

logger = logging.getLogger(__name__)
LISTING_COLUMNS = (
    "word",
    "category_id",
    "action",
    "requires",
    "unless",
    "variants",
    "scenes",
    "exact",
    "enabled",
    "note",
)


@contextmanager
def editing(edit: Edit, subject: str = "", *, author: User | None) -> Iterator[None]:
    """Make the changes to entries and allowed phrases inside it one transaction and one version."""
    with transaction.atomic():
        lock("lexicon")
        yield
        _publish(f"{edit}: {subject}" if subject else edit, author)


def listings(entries: QuerySet[Entry]) -> list[Listing]:
    return [
        Listing(word, category, action, _lines(requires), _lines(unless), _lines(variants), _lines(scenes), *rest)
        for word, category, action, requires, unless, variants, scenes, *rest in entries.values_list(*LISTING_COLUMNS)
    ]


def allowed_phrases() -> tuple[str, ...]:
    return tuple(AllowedPhrase.objects.order_by("pk").values_list("phrase", flat=True))


def edited_snapshot() -> Snapshot:
    """The lexicon as its tables hold it now."""
    return Snapshot(tuple(listings(Entry.objects.order_by("pk"))), allowed_phrases())


def read_snapshot(version: LexiconVersion) -> Snapshot:
    try:
        if hashlib.sha256(version.data).hexdigest() != version.checksum:
            raise SnapshotError("its checksum does not match")
        return Snapshot.from_bytes(bytes(version.data), version.format)
    except SnapshotError as error:
        raise Refusal(f"Lexicon version {version.number} cannot be read: {error}.", code="unavailable") from error


def _lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def _newest_readable() -> tuple[Snapshot, int] | None:
    for version in LexiconVersion.objects.defer("data").iterator():
        try:
            return read_snapshot(version), version.number
        except Refusal as error:
            logger.error("%s Going back to the one before it.", error)
    return None


def _latest() -> tuple[int, str]:
    return LexiconVersion.objects.values_list("number", "checksum").first() or (0, "")


def _publish(summary: str, author: User | None) -> None:
    latest, _ = _latest()
    previous, readable = _newest_readable() or (Snapshot(), 0)
    snapshot = dated(edited_snapshot(), previous, time.time())
    changes = list(differences(previous, snapshot))
    if not changes and readable == latest:
        return
    data = snapshot.to_bytes()
    version = LexiconVersion.objects.create(
        number=latest + 1,
        author=author,
        summary=Truncator(summary).chars(200),
        entry_count=len(snapshot.entries),
        change_count=len(changes),
        format=FORMAT,
        checksum=hashlib.sha256(data).hexdigest(),
        data=data,
    )
    rows = ((version.number, word, _as_json(before), _as_json(after)) for word, before, after in changes)
    insert_rows(Change, ("version_id", "word", "before", "after"), rows)


def _as_json(side: Listing | str | None) -> str | None:
    return None if side is None else msgspec.json.encode(side).decode()


def _compile(latest: tuple[int, str]) -> Lexicon:
    if readable := _newest_readable():
        return Lexicon(*readable)
    if latest[0]:
        raise Refusal("No stored lexicon version can be read. Save any entry to publish a new one.", code="unavailable")
    return Lexicon(Snapshot(), 0)


live_lexicon = Live("lexicon", _latest, _compile)

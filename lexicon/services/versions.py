"""Publishing the lexicon: each edit that changes something becomes a version, which every process picks up."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from lexicon.engine.compiled import Lexicon
from lexicon.engine.snapshot import FORMAT, Listing, Snapshot, SnapshotError, dated, differences
from lexicon.models import AllowedPhrase, Change, Entry, LexiconVersion
from lexicon.models.versions import Edit
from menshen.support.database import insert_rows, lock
from menshen.support.errors import Refusal
from menshen.support.live import Live

logger = logging.getLogger(__name__)
KEPT_COPIES = 10
PRUNED = 0  # as a version's format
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


def listings(entries: QuerySet[Entry]) -> Iterator[Listing]:
    rows = entries.values_list(*LISTING_COLUMNS).iterator()
    return (
        Listing(word, category, action, _lines(requires), _lines(unless), _lines(variants), _lines(scenes), *rest)
        for word, category, action, requires, unless, variants, scenes, *rest in rows
    )


def allowed_phrases() -> tuple[str, ...]:
    return tuple(AllowedPhrase.objects.order_by("pk").values_list("phrase", flat=True))


def edited_snapshot() -> Snapshot:
    """The lexicon as its tables hold it now."""
    return Snapshot(tuple(listings(Entry.objects.order_by("pk"))), allowed_phrases())


def read_snapshot(version: LexiconVersion) -> Snapshot:
    """The lexicon as it was in `version`, also if that has been pruned."""
    stored = LexiconVersion.objects.get(pk=version.pk)  # it may have been pruned since it was read
    try:
        if stored.format != PRUNED:
            return _decode(stored)
        if _fingerprint(rebuilt := _rebuild(stored.number)) != stored.checksum:
            raise SnapshotError("the history since then does not lead back to it")
        return rebuilt
    except SnapshotError as error:
        raise Refusal(f"Lexicon version {version.number} cannot be read: {error}.", code="unavailable") from error


def prune_snapshots() -> Iterator[None]:
    """Drop the copies in old versions, each after proving that the changes since lead back to it. Yields after each."""
    old = list(_with_copies().values_list("number", flat=True)[KEPT_COPIES:])
    for number in reversed(old):
        row = _with_copies().filter(pk=number)
        with suppress(SnapshotError, LexiconVersion.DoesNotExist):
            fingerprint = _fingerprint(_decode(row.get()))
            if _fingerprint(_rebuild(number)) == fingerprint:
                row.update(format=PRUNED, checksum=fingerprint, data=b"")
                yield


def _with_copies() -> QuerySet[LexiconVersion]:
    return LexiconVersion.objects.exclude(format=PRUNED)


def _decode(version: LexiconVersion) -> Snapshot:
    if hashlib.sha256(version.data).hexdigest() != version.checksum:
        raise SnapshotError("its checksum does not match")
    return Snapshot.from_bytes(bytes(version.data), version.format)


def _first_readable(versions: QuerySet[LexiconVersion]) -> tuple[Snapshot, int] | None:
    while version := versions.first():
        try:
            return _decode(version), version.number
        except SnapshotError as error:
            logger.error("Lexicon version %s cannot be read, and is passed over: %s.", version.number, error)
            versions = versions.exclude(pk=version.pk)
    return None


def _rebuild(number: int) -> Snapshot:
    """Take the next version that has a copy, and undo the changes that led to it."""
    if not (found := _first_readable(_with_copies().filter(number__gt=number).order_by("number"))):
        raise SnapshotError("no later version can be read")
    later, later_number = found
    entries, allowed = {entry.word: entry for entry in later.entries}, set(later.allowed)
    changes = Change.objects.filter(version__gt=number, version__lte=later_number).order_by("-version_id")
    for word, before, after in changes.values_list("word", "before", "after").iterator():
        if isinstance(before, str):
            allowed.add(word)
        elif isinstance(after, str):
            allowed.discard(word)
        elif before:
            try:
                entries[word] = msgspec.convert(before, Listing)
            except msgspec.ValidationError as error:
                raise SnapshotError(f"a later change is damaged: {error}") from error
        else:
            entries.pop(word, None)
    return Snapshot(tuple(entries.values()), tuple(sorted(allowed)))


def _fingerprint(snapshot: Snapshot) -> str:
    """Of what the changes record, which is neither the order nor `live_since`."""
    entries = sorted(dated(snapshot.entries, Snapshot(), 0.0), key=lambda entry: entry.word)
    return hashlib.sha256(msgspec.json.encode([entries, sorted(snapshot.allowed)])).hexdigest()


def _lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def _latest() -> tuple[int, str]:
    return LexiconVersion.objects.values_list("number", "checksum").first() or (0, "")


def _successor(previous: Snapshot) -> Snapshot:
    """What the tables hold now, as the version after `previous`."""
    return Snapshot(dated(listings(Entry.objects.order_by("pk")), previous, time.time()), allowed_phrases())


def _publish(summary: str, author: User | None) -> None:
    latest, _ = _latest()
    previous, readable = _first_readable(_with_copies()) or (Snapshot(), 0)
    snapshot = _successor(previous)
    changes = list(differences(previous, snapshot))
    if not changes and readable == latest:
        return
    data = snapshot.to_bytes()
    version = LexiconVersion.objects.create(
        number=latest + 1,
        author=author,
        summary=summary[:200],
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
    if readable := _first_readable(_with_copies()):
        return Lexicon(*readable)
    if not latest[0]:
        return Lexicon(Snapshot(), 0)
    logger.error("No lexicon version can be read, so the entries serve as version 0. Save one to publish them again.")
    return Lexicon(_successor(Snapshot()), 0)


live_lexicon = Live("lexicon", _latest, _compile)

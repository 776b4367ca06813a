"""The whole lexicon as one plain value: what a version stores, and how two versions differ."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import force_setattr, replace

FORMAT = 1
ENTRY_ACTIONS = ("observe", "mask", "review", "block")  # mildest first


class SnapshotError(ValueError):
    pass


class Listing(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An entry as it stood in one version."""

    word: str
    category: str
    action: str
    requires: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    scenes: tuple[str, ...] = ()
    exact: bool = False
    enabled: bool = True
    note: str = ""
    # Unix time at which it was added, enabled or made stricter. A reviewer's earlier pass does not overrule it.
    live_since: float = 0.0


class Snapshot(msgspec.Struct, frozen=True):
    entries: tuple[Listing, ...] = ()
    allowed: tuple[str, ...] = ()

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.json.encode(self), level=1)

    @classmethod
    def from_bytes(cls, data: bytes, format_number: int) -> Snapshot:
        if format_number != FORMAT:
            raise SnapshotError(f"its format is {format_number}, and this release reads format {FORMAT}")
        try:
            snapshot = msgspec.json.decode(zlib.decompress(data), type=cls)
        except (zlib.error, msgspec.DecodeError) as error:
            raise SnapshotError(str(error)) from error
        for entry in snapshot.entries:  # each one's own copies of these would take a third of the memory
            force_setattr(entry, "category", sys.intern(entry.category))
            force_setattr(entry, "action", sys.intern(entry.action))
        return snapshot


class Difference(NamedTuple):
    """What became of one word. A side is None where the word is absent, and a string for an allowed phrase."""

    word: str
    before: Listing | str | None
    after: Listing | str | None


def differences(old: Snapshot, new: Snapshot) -> Iterator[Difference]:
    before = {entry.word: entry for entry in old.entries}
    for entry in new.entries:
        earlier = before.pop(entry.word, None)
        if earlier != entry and (earlier is None or _undated(earlier) != _undated(entry)):
            yield Difference(entry.word, earlier, entry)
    yield from (Difference(word, entry, None) for word, entry in before.items())
    yield from (Difference(phrase, None, phrase) for phrase in sorted(set(new.allowed) - set(old.allowed)))
    yield from (Difference(phrase, phrase, None) for phrase in sorted(set(old.allowed) - set(new.allowed)))


def dated(entries: Iterable[Listing], old: Snapshot, now: float) -> tuple[Listing, ...]:
    """`entries`, each with its `live_since` carried over from `old`, or set to `now`."""
    before = {entry.word: entry for entry in old.entries if entry.enabled}

    def with_date(entry: Listing) -> Listing:
        earlier = before.get(entry.word)
        if earlier is None or ENTRY_ACTIONS.index(entry.action) > ENTRY_ACTIONS.index(earlier.action):
            return replace(entry, live_since=now)
        entry = replace(entry, live_since=earlier.live_since)
        return earlier if entry == earlier else entry  # two versions then take the memory of one

    return tuple(map(with_date, entries))


def _undated(entry: Listing) -> Listing:
    return replace(entry, live_since=0.0)

"""A lexicon version, ready to match."""

from collections.abc import Sequence

from lexicon.engine import Hit, Matcher, Term
from lexicon.engine.packed import PackedDict
from lexicon.engine.snapshot import Listing, Snapshot


def term_of(entry: Listing) -> Term:
    return Term(entry.word, requires=entry.requires, unless=entry.unless, exact=entry.exact, variants=entry.variants)


class Lexicon:
    def __init__(self, snapshot: Snapshot, version: int) -> None:
        self.version = version
        entries = {entry.word: entry for entry in snapshot.entries if entry.enabled}
        self.entries = PackedDict(entries, Listing)
        self.matcher = Matcher(map(term_of, entries.values()), allow=snapshot.allowed)
        self._has_limited = any(entry.scenes for entry in entries.values())

    def applies(self, word: str, scene: str) -> bool:
        scenes = self.entries[word].scenes
        return not scenes or scene in scenes

    def find_many(self, texts: Sequence[str], scene: str) -> list[list[Hit]]:
        found = self.matcher.find_many(texts)
        if not self._has_limited:
            return found
        return [hits and [hit for hit in hits if self.applies(hit.word, scene)] for hits in found]

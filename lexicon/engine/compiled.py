"""A lexicon version, ready to match."""

from collections.abc import Sequence

from lexicon.engine import Hit, Matcher, Term
from lexicon.engine.snapshot import Listing, Snapshot


def term_of(entry: Listing) -> Term:
    return Term(entry.word, requires=entry.requires, unless=entry.unless, exact=entry.exact, variants=entry.variants)


class Lexicon:
    def __init__(self, snapshot: Snapshot, version: int) -> None:
        self.version = version
        self.entries = {entry.word: entry for entry in snapshot.entries if entry.enabled}
        self.matcher = Matcher([term_of(entry) for entry in self.entries.values()], allow=snapshot.allowed)
        self._limited = {entry.word: entry.scenes for entry in self.entries.values() if entry.scenes}

    def applies(self, word: str, scene: str) -> bool:
        return word not in self._limited or scene in self._limited[word]

    def find_many(self, texts: Sequence[str], scene: str) -> list[list[Hit]]:
        found = self.matcher.find_many(texts)
        if not self._limited:
            return found
        return [hits and [hit for hit in hits if self.applies(hit.word, scene)] for hits in found]

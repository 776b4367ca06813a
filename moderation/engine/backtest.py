"""What words would have hit, had they been listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import msgspec

from lexicon.engine.compiled import Lexicon
from lexicon.engine.snapshot import Listing, Snapshot

EXAMPLES = 3
CONTEXT = 40
# Reviewers can take about 0.5% of all traffic, so one word must not spend a fifth of that on good messages.
HAM_SHARE_LIMIT = 0.001


class Example(NamedTuple):
    """The few characters around a hit, and where in them the hit lies."""

    text: str
    start: int
    end: int


@dataclass(slots=True)
class Tally:
    spam: int = 0
    ham: int = 0
    spam_examples: list[Example] = field(default_factory=list)
    ham_examples: list[Example] = field(default_factory=list)


@dataclass
class Backtest:
    spam_total: int = 0
    ham_total: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)  # only the words that hit

    def is_bad(self, word: str) -> bool:
        tally = self.tallies.get(word)
        if tally is None or tally.ham < 2:  # one hit may be one wrong label
            return False
        too_common = tally.ham > HAM_SHARE_LIMIT * self.ham_total
        return tally.ham >= tally.spam or (too_common and tally.ham * 10 > tally.spam)


def excerpt(text: str, start: int, end: int) -> Example:
    first = max(start - CONTEXT, 0)
    return Example(text[first : end + CONTEXT], start - first, end - first)


def backtest(
    entries: Sequence[Listing], allowed: Sequence[str], batches: Iterable[Sequence[tuple[str, bool, str]]]
) -> Backtest:
    """`batches` hold each sample's text, whether it is spam, and its scene."""
    enabled = tuple(msgspec.structs.replace(entry, enabled=True) for entry in entries)
    result, lexicon = Backtest(), None
    for batch in batches:
        lexicon = lexicon or Lexicon(Snapshot(enabled, tuple(allowed)), 0)  # with no samples, it is never built
        found = lexicon.matcher.find_many([text for text, _, _ in batch])
        spam = sum(is_spam for _, is_spam, _ in batch)
        result.spam_total += spam
        result.ham_total += len(batch) - spam
        for (text, is_spam, scene), hits in compress(zip(batch, found, strict=True), found):
            first_hits = {hit.word: hit for hit in reversed(hits) if lexicon.applies(hit.word, scene)}
            for word, hit in first_hits.items():
                tally = result.tallies.setdefault(word, Tally())
                tally.spam += is_spam
                tally.ham += not is_spam
                examples = tally.spam_examples if is_spam else tally.ham_examples
                if len(examples) < EXAMPLES:
                    examples.append(excerpt(text, hit.start, hit.end))
    return result

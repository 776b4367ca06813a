"""The texts that candidates point to, cut down to the part that matters."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from lexicon.engine import Matcher, Term
from lexicon.models import Candidate
from lexicon.services.candidates import withdraw_candidates
from menshen.support.database import forget_overwritten
from moderation.engine.backtest import Example, excerpt
from moderation.models import Label, Message, Sample


class Examples(NamedTuple):
    spam_examples: list[Example]
    ham_examples: list[Example]


def examples_of(candidates: Sequence[Candidate]) -> list[Examples]:
    """For each candidate, those of its examples that have not been erased."""
    samples = Sample.objects.with_content().filter(pk__in={pk for found in candidates for pk in found.example_samples})
    messages = Message.objects.filter(
        pk__in={pk for found in candidates for pk in found.example_messages}, erased=False
    )
    texts: dict[int | str, tuple[str, bool | None]] = {}
    for pk, text, label in samples.values_list("pk", "content", "label"):  # type: ignore[misc]
        texts[pk] = (text, label == Label.SPAM)
    for message_id, text, action in messages.values_list("pk", "text", "decided_action"):
        texts[message_id.hex] = (text, action != "pass" if action else None)

    words = {word for candidate in candidates for word in (candidate.word, candidate.target) if word}
    hits = dict(
        zip(texts, Matcher([Term(word) for word in words]).find_many([text for text, _ in texts.values()]), strict=True)
    )
    found = []
    for candidate in candidates:
        examples = Examples([], [])
        for key in filter(texts.__contains__, [*candidate.example_samples, *candidate.example_messages]):
            text, is_spam = texts[key]
            if is_spam is None:  # nobody has decided, so it is what the proposal takes it for
                is_spam = candidate.kind == Candidate.Kind.WORD
            spans = (
                (hit.start, hit.end)
                for word in (candidate.word, candidate.target)
                for hit in hits[key]
                if hit.word == word
            )
            (examples.spam_examples if is_spam else examples.ham_examples).append(excerpt(text, *next(spans, (0, 0))))
        found.append(examples)
    return found


def withdraw_erased_candidates() -> None:
    """A candidate quotes its examples, so a pending one goes when the last of them is erased."""
    pending = Candidate.objects.filter(state=Candidate.State.PENDING)
    erased = []
    for rows in batched(list(pending.values_list("pk", "example_samples", "example_messages")), 500):
        samples = Sample.objects.filter(pk__in={pk for row in rows for pk in row[1]})
        messages = Message.objects.filter(pk__in={pk for row in rows for pk in row[2]}, erased=False)
        left = {*samples.values_list("pk", flat=True), *(pk.hex for pk in messages.values_list("pk", flat=True))}
        erased += [pk for pk, *ids in rows if any(ids) and all(map(left.isdisjoint, ids))]
    if erased:
        withdraw_candidates(erased)
        forget_overwritten()

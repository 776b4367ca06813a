"""The texts that candidates point to, cut down to the part that matters."""

from collections.abc import Sequence
from typing import NamedTuple

from lexicon.engine import Matcher, Term
from lexicon.models import Candidate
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
    texts: dict[int | str, tuple[str, bool]] = {}
    for pk, text, label in samples.values_list("pk", "content", "label"):  # type: ignore[misc]
        texts[pk] = (text, label == Label.SPAM)
    for message_id, text, action in messages.values_list("pk", "text", "decided_action"):
        texts[message_id.hex] = (text, action != "pass")

    words = {word for candidate in candidates for word in (candidate.word, candidate.target) if word}
    hits = dict(
        zip(texts, Matcher([Term(word) for word in words]).find_many([text for text, _ in texts.values()]), strict=True)
    )
    found = []
    for candidate in candidates:
        examples = Examples([], [])
        for key in filter(texts.__contains__, [*candidate.example_samples, *candidate.example_messages]):
            text, is_spam = texts[key]
            spans = (
                (hit.start, hit.end)
                for word in (candidate.word, candidate.target)
                for hit in hits[key]
                if hit.word == word
            )
            (examples.spam_examples if is_spam else examples.ham_examples).append(excerpt(text, *next(spans, (0, 0))))
        found.append(examples)
    return found

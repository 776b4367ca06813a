"""What this process counts. Its reports carry the counts to the database, from where `/metrics` gives them."""

import collections
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Histogram

registry = CollectorRegistry()
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

request_seconds = Histogram(
    "menshen_request_seconds", "Time spent on an API request.", ["route"], registry=registry, buckets=BUCKETS
)
responses = Counter("menshen_responses", "Answers of the API.", ["route", "status"], registry=registry)
verdicts = Counter("menshen_verdicts", "Verdicts stored.", ["scene", "action"], registry=registry)
scoring_delay_seconds = Histogram(
    "menshen_scoring_delay_seconds",
    "How long the oldest message of an asynchronous batch waited for its verdict.",
    registry=registry,
    buckets=BUCKETS,
)


def count_verdicts(outcomes: Iterable[tuple[str, str]]) -> None:
    """Each outcome is a scene and an action."""
    for labels, count in collections.Counter(outcomes).items():
        verdicts.labels(*labels).inc(count)


def read_counts() -> list[tuple[str, str, dict[str, str], float]]:
    return [
        (family.name, sample.name, sample.labels, sample.value)
        for family in registry.collect()
        for sample in family.samples
        if not sample.name.endswith("_created")
    ]

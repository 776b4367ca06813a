"""Fills an empty MENSHEN_HOME with 30 days of a busy site: 1 million messages, of which 50,000 wait.

MENSHEN_HOME=EMPTY_FOLDER python -m benchmarks.large_site DATA_FOLDER [--messages N]

The texts are those of `spam_zh`, judged by the starter lexicon and by a model trained on a part of them.
"""

import argparse
import os
import random
import sys
from datetime import timedelta
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
django.setup()

# ruff: noqa: E402  (models need the set-up above)
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from benchmarks.corpora import shuffled_rows
from menshen.support.commands import progress_bar
from menshen.support.database import chunks, insert_rows
from moderation.demo.past import store_at
from moderation.engine.records import Record
from moderation.engine.text import digest, storable
from moderation.models import DEFAULT_SCENE, Client, Decision, EntryHit, Message, QueueItem, Reason, Sample, Scene
from moderation.services import first_run
from moderation.services.judging import judge
from moderation.services.sample_imports import import_samples
from moderation.services.scenes import served_scene
from moderation.services.tallies import update_tallies
from moderation.services.verdicts import Arrival

DAYS = 30
BATCH = 1000
TRAINED_ON = 20_000
SHARES = {"pass": 0.82, "review": 0.1, "block": 0.08}  # half of those for review are decided
WAITING_SHARE = 0.05
SCENES = {DEFAULT_SCENE: 0.7, "chat": 0.29, "nickname": 0.01}


def set_up(rows: list[dict[str, str]]) -> None:
    first_run.fill_empty_lexicon()
    for slug in SCENES:
        Scene.objects.get_or_create(slug=slug)
    records = (Record(text=row["text"], label=row["label"]) for row in rows)  # type: ignore[arg-type]
    import_samples(records, Scene.objects.get(slug=DEFAULT_SCENE), source="spam_zh")
    call_command("train", stdout=sys.stderr)


def store_traffic(texts: list[str], count: int) -> None:
    """Each text is judged once, and then arrives many times."""
    scenes = {slug: served_scene(slug) for slug in SCENES}
    pools: dict[str, list[tuple]] = {action: [] for action in SHARES}
    for some in chunks(texts, BATCH):
        digests = [digest(text) for text in some]
        for text, key, verdict in zip(
            some, digests, judge(some, digests, [scenes[DEFAULT_SCENE]] * len(some)), strict=True
        ):
            pools[verdict.action].append((text, key, verdict))

    chance, client = random.Random(1), Client.objects.create(name="app")
    batches, now = count // BATCH, timezone.now()
    with progress_bar("Storing", count) as bar:
        for batch in range(batches):
            actions = chance.choices(list(SHARES), list(SHARES.values()), k=BATCH)
            slugs = chance.choices(list(SCENES), list(SCENES.values()), k=BATCH)
            arrivals = []
            for action, slug in zip(actions, slugs, strict=True):
                text, key, verdict = chance.choice(pools[action])
                author = f"user{int(count / 10 * chance.random() ** 3)}"  # a few write a lot
                arrivals.append(Arrival("", scenes[slug], text, key, "", author, verdict))
            store_at(now - timedelta(days=DAYS) * (1 - batch / batches), arrivals, client.pk)
            bar.update(BATCH)


@transaction.atomic
def decide_all_but(waiting: int, labels: dict[str, str]) -> None:
    """Write in bulk what deciding the items one by one would."""
    reviewers = [User.objects.create_user(f"reviewer{n}", is_staff=True).pk for n in range(1, 6)]
    columns = ("message", "message__client", "message__digest", "scene", "reason", "queued_at")
    items = sorted(
        random.Random(2).sample(list(QueueItem.objects.values_list(*columns)), QueueItem.objects.count() - waiting)
    )
    decisions, samples = [], []
    for number, (message, client, key, scene, reason, queued_at) in enumerate(items):
        at = connection.ops.adapt_datetimefield_value(queued_at + timedelta(minutes=20))
        action = "block" if labels[key] == "spam" else "pass"
        decisions.append((message.hex, client, at, action, reviewers[number % 5], reason == Reason.AUDIT))
        samples.append((message.hex, client, at, scene, key, labels[key]))
    insert_rows(Decision, ("message_id", "client_id", "created_at", "action", "reviewer_id", "audit"), decisions)
    insert_rows(Sample, ("message_id", "client_id", "created_at", "scene_id", "digest", "label"), samples)

    decided = Decision.objects.values("message")
    decision = Decision.objects.filter(message=OuterRef("pk"))
    Message.objects.filter(pk__in=decided).update(
        status="done",
        decided_action=Subquery(decision.values("action")),
        decided_at=Subquery(decision.values("created_at")),
    )
    QueueItem.objects.filter(message__in=decided).delete()
    EntryHit.objects.filter(message__in=decided.filter(action="block")).update(upheld=True)
    EntryHit.objects.filter(message__in=decided.filter(action="pass"), action__in=["review", "block"]).update(
        upheld=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    if not os.environ.get("MENSHEN_HOME") or connection.introspection.table_names():
        sys.exit("Set MENSHEN_HOME to an empty folder.")
    if connection.vendor == "sqlite":
        connection.cursor().executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")

    call_command("migrate", verbosity=0, skip_checks=True)
    rows = shuffled_rows(options.data, "spam_zh", "train")
    set_up(rows[:TRAINED_ON])
    labels = {storable(row["text"]): row["label"] for row in rows[TRAINED_ON:]}
    store_traffic(list(labels), options.messages)
    decide_all_but(int(options.messages * WAITING_SHARE), {digest(text): label for text, label in labels.items()})
    update_tallies()
    print(f"{Message.objects.count():,} messages, {QueueItem.objects.count():,} waiting.")


if __name__ == "__main__":
    main()

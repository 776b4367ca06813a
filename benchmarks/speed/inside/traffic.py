"""Filling a site with 30 days of messages, of which one in twenty waits for a reviewer."""

import random
from collections import defaultdict
from datetime import timedelta
from itertools import batched

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from benchmarks.speed.costs import Cost, Meter
from benchmarks.speed.inputs import Inputs
from menshen.support.database import insert_rows
from moderation.demo.past import store_at
from moderation.engine.text import digest, storable
from moderation.engine.verdict import Verdict
from moderation.models import DEFAULT_SCENE, Client, Decision, EntryHit, Message, QueueItem, Reason, Sample, Scene
from moderation.services.judging import judge
from moderation.services.scenes import served_scene
from moderation.services.tallies import update_tallies
from moderation.services.verdicts import Arrival

DAYS = 30
BATCH = 1000
REPEATS = 10
SHARES = {"pass": 0.82, "review": 0.1, "block": 0.08}  # half of those for review are decided
WAITING_SHARE = 0.05
SCENES = {DEFAULT_SCENE: 0.7, "chat": 0.29, "nickname": 0.01}


def fill(inputs: Inputs) -> Cost:
    meter, count = Meter(), inputs.size.messages
    if connection.vendor == "sqlite":
        connection.cursor().executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
    for slug in SCENES:
        Scene.objects.get_or_create(slug=slug)
    labels = {storable(row["text"]): row["label"] for row in inputs.read_traffic(max(count // REPEATS, BATCH))}
    _store(_by_action(list(labels)), count)
    _decide_all_but(int(count * WAITING_SHARE), {digest(text): label for text, label in labels.items()})
    update_tallies()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as it would have done over those days
    return meter.cost()


def _by_action(texts: list[str]) -> dict[str, list[tuple[str, str, Verdict]]]:
    """Each text is judged once, and then arrives many times."""
    pools, served = defaultdict(list), served_scene(DEFAULT_SCENE)
    for some in batched(texts, BATCH):
        for text, verdict in zip(some, judge(some, [], [served] * len(some)), strict=True):
            pools[str(verdict.action)].append((text, digest(text), verdict))
    return pools


def _store(pools: dict[str, list[tuple[str, str, Verdict]]], count: int) -> None:
    scenes, shares = [served_scene(slug) for slug in SCENES], [SHARES[action] for action in pools]
    chance, client = random.Random(1), Client.objects.create(name="app")
    batches, now = count // BATCH, timezone.now()
    for batch in range(batches):
        drawn = map(chance.choice, chance.choices(list(pools.values()), shares, k=BATCH))
        arrivals = [
            Arrival(
                "", scene, text, key, "", f"user{int(count / 10 * chance.random() ** 3)}", verdict
            )  # a few write a lot
            for (text, key, verdict), scene in zip(
                drawn, chance.choices(scenes, list(SCENES.values()), k=BATCH), strict=True
            )
        ]
        store_at(now - timedelta(days=DAYS) * (1 - batch / batches), arrivals, client.pk)


@transaction.atomic
def _decide_all_but(waiting: int, labels: dict[str, str]) -> None:
    """Write in bulk what deciding the items one by one would."""
    reviewers = [User.objects.create_user(f"reviewer{n}", is_staff=True).pk for n in range(1, 6)]
    columns = ("message", "message__client", "message__digest", "scene", "reason", "queued_at")
    queued = list(QueueItem.objects.values_list(*columns))
    items = sorted(random.Random(2).sample(queued, max(len(queued) - waiting, 0)))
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

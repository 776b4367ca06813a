"""What a scene's traffic has lately been like, as the ground for forecasts."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Sum
from django.utils import timezone

from moderation.engine.forecast import Traffic, live_spam_share
from moderation.engine.pipeline import Scorer
from moderation.engine.verdict import DETECTOR
from moderation.models import Action, Message, Scene
from moderation.models.messages import Tally

DAYS = 7
LOOKS_BACK = 20_000  # messages of all scenes
SAMPLED = 3000
FEWEST_SCORES = 200
ASSUMED_MESSAGES = 10_000


class Ground(NamedTuple):
    traffic: Traffic
    counted: bool  # the messages a day are the scene's own, not ASSUMED_MESSAGES
    scores: int  # behind the share of spam; with none it is the samples' share


def recent_traffic(scene: Scene, scorer: Scorer) -> Ground:
    newest = Message.objects.order_by("-pk")
    if oldest := newest.values_list("pk", flat=True)[LOOKS_BACK : LOOKS_BACK + 1]:
        newest = newest.filter(pk__gt=oldest[0])
    rows = newest.filter(scene=scene, score__isnull=False).values_list("score", "action", "verdict_json")[:SAMPLED]
    spam_share = float(scorer.model.parameters.unseen.is_spam.mean())
    held_by_words, scores = 0.0, len(rows) if len(rows) >= FEWEST_SCORES else 0
    if scores:
        spam_share = live_spam_share(np.array([row[0] for row in rows]), spam_share)
        held = (Message(verdict_json=stored).verdict for _, action, stored in rows if action == Action.REVIEW)
        held_by_words = sum(verdict.decided_by in ("lexicon", DETECTOR) for verdict in held if verdict) / scores
    messages = _messages_a_day(scene)
    traffic = Traffic(messages or ASSUMED_MESSAGES, spam_share, held_by_words, scene.audit_percent / 100)
    return Ground(traffic, bool(messages), scores)


def _messages_a_day(scene: Scene) -> float:
    """The mean of the last whole days. A scene's first day was not whole, so it is left out."""
    today = timezone.localdate()
    tallies = Tally.objects.filter(
        kind=Tally.Kind.VERDICT, scene=scene, day__range=(today - timedelta(DAYS + 1), today - timedelta(1))
    )
    days = list(tallies.values_list("day").annotate(Sum("count")).order_by("day"))
    return sum(count for _, count in days[1:]) / ((today - days[0][0]).days - 1) if days[1:] else 0

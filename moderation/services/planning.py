"""What a scene's traffic has lately been like, as the ground for forecasts."""

from datetime import timedelta
from typing import NamedTuple

import msgspec
from django.db.models import Sum
from django.utils import timezone

from moderation.engine.forecast import Traffic, traffic_like
from moderation.engine.pipeline import Scorer
from moderation.engine.verdict import Verdict
from moderation.models import Message, Scene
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
    scored = newest.filter(scene=scene, score__isnull=False, erased=False).values_list("verdict_json", flat=True)
    verdicts = [msgspec.json.decode(stored, type=Verdict) for stored in scored[:SAMPLED]]
    trained_share = float(scorer.model.parameters.unseen.is_spam.mean())
    counted = _messages_a_day(scene)
    messages, audit_share = counted or ASSUMED_MESSAGES, scene.audit_percent / 100
    if len(verdicts) < FEWEST_SCORES:
        return Ground(Traffic(messages, trained_share, audit_share), bool(counted), 0)
    return Ground(traffic_like(verdicts, trained_share, messages, audit_share), bool(counted), len(verdicts))


def _messages_a_day(scene: Scene) -> float:
    """The mean of the last whole days. A scene's first day was not whole, so it is left out."""
    today = timezone.localdate()
    tallies = Tally.objects.filter(
        kind=Tally.Kind.VERDICT, scene=scene, day__range=(today - timedelta(DAYS + 1), today - timedelta(1))
    )
    days = list(tallies.values_list("day").annotate(Sum("count")).order_by("day"))
    return sum(count for _, count in days[1:]) / ((today - days[0][0]).days - 1) if days[1:] else 0

from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.messages import Message
from moderation.models.scenes import Scene

# Head starts, in seconds of waiting. Whatever waits long enough comes first, so nothing starves.
RISK_HEAD_START = 12 * 3600
DOUBLING_HEAD_START = 3600


def turn_of(queued_at: datetime, risk: float) -> float:
    """The place in the queue of an item that is alone in its wave. The lowest comes first."""
    return queued_at.timestamp() - risk * RISK_HEAD_START


class Reason(models.TextChoices):
    VERDICT = "verdict", _("The verdict was review")
    FEEDBACK = "feedback", _("The client disagreed")
    REPORT = "report", _("A user reported it")
    AUDIT = "audit", _("Random audit")


class QueueItem(models.Model):
    """A message that waits for a reviewer. A decision removes it."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="queue_item")
    scene = models.ForeignKey(Scene, models.PROTECT, db_index=False, related_name="+")
    category = models.TextField(blank=True)
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.TextField(blank=True)  # what the latest report or feedback said
    risk = models.FloatField()
    queued_at = models.DateTimeField(default=timezone.now, db_index=True)

    wave = models.UUIDField(null=True)  # the id of the wave's first message; none until it is grouped
    turn = models.FloatField(default=0)
    doublings = models.PositiveSmallIntegerField(default=0)  # of its wave's size, as `turn` counts them
    claimed_by = models.UUIDField(null=True)  # a seat of an open queue page
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["turn"], name="queue_turn"),
            models.Index(fields=["scene", "turn"], name="queue_scene_turn"),
            models.Index(fields=["category", "turn"], name="queue_category_turn"),
            models.Index(fields=["wave", "turn"], name="queue_wave_turn"),
            models.Index(fields=["claimed_by"], condition=Q(claimed_by__isnull=False), name="queue_claimed"),
        ]

    def __str__(self) -> str:
        return str(self.message_id)


class WaveKey(models.Model):
    """A short hash that a wave's first message shares with most of its near-duplicates."""

    key = models.BigIntegerField(primary_key=True)
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.key)

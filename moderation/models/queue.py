from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.messages import Message
from moderation.models.scenes import Scene


class Reason(models.TextChoices):
    VERDICT = "verdict", _("The verdict was review")
    FEEDBACK = "feedback", _("The client disagreed")
    REPORT = "report", _("A user reported it")


class QueueItem(models.Model):
    """A message that waits for a reviewer. A decision removes it."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="queue_item")
    scene = models.ForeignKey(Scene, models.PROTECT, related_name="+")
    category = models.TextField(blank=True)
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.TextField(blank=True)  # what the latest report or feedback said
    risk = models.FloatField()
    queued_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.message_id)

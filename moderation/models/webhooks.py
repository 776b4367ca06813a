import base64
import secrets

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.clients import Client
from moderation.models.decisions import Decision
from moderation.models.messages import Message


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    """Where one client hears of its asynchronous verdicts and of decisions on its messages."""

    client = models.ForeignKey(Client, models.CASCADE, related_name="webhooks", verbose_name=_("client"))
    url = models.CharField("URL", max_length=2000)
    secret = models.CharField(_("secret"), max_length=100, default=new_secret, editable=False)
    enabled = models.BooleanField(
        _("enabled"), default=True, help_text=_("While it is off, no new events are kept for it.")
    )
    # Until then a worker is sending to it, or it rests after failing.
    busy_until = models.DateTimeField(default=timezone.now, editable=False)
    failed_rounds = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")

    def __str__(self) -> str:
        return f"{self.client} #{self.pk}"


class Delivery(models.Model):
    """One event for one webhook. It refers to its message, and holds none of its text."""

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", verbose_name=_("webhook"))
    message = models.ForeignKey(Message, models.CASCADE, related_name="deliveries", verbose_name=_("message"))
    decision = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="deliveries")  # none: its verdict
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    failures = models.PositiveIntegerField(_("failures"), default=0)
    due_at = models.DateTimeField(_("next attempt"), default=timezone.now)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        indexes = [models.Index(fields=["webhook", "due_at"], condition=Q(state="pending"), name="delivery_due")]

    def __str__(self) -> str:
        return self.event_id

    @property
    def event_id(self) -> str:
        return f"evt_{self.message_id.hex}_{self.decision_id or 0}"

    @property
    def event_type(self) -> str:
        return "review.decided" if self.decision_id else "message.scored"


class Attempt(models.Model):
    """A line of the delivery log."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    made_at = models.DateTimeField(_("time"), default=timezone.now)
    outcome = models.TextField(_("outcome"))

    class Meta:
        verbose_name = _("attempt")
        verbose_name_plural = _("attempts")

    def __str__(self) -> str:
        return self.outcome

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.clients import Client
from moderation.models.messages import Action, Message


class Decision(models.Model):
    """What a person, or a trusted client, said of a message. Append-only; the latest counts."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="decisions")
    client = models.ForeignKey(Client, models.PROTECT, null=True, related_name="+")  # the message's, for its feed
    action = models.CharField(_("decision"), max_length=10, choices=Action)  # `review` sends it back to the queue
    category = models.TextField(_("category"), blank=True)
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="decisions", verbose_name=_("reviewer")
    )
    created_at = models.DateTimeField(_("decided"), default=timezone.now, db_index=True)

    audit = models.BooleanField(_("audit"), default=False)  # the random audit picked its message
    expired = models.BooleanField(_("expired"), default=False)  # it waited too long: an outcome, but nobody's word
    undo = models.BooleanField(_("undo"), default=False)  # it takes the one before back
    spread = models.BooleanField(_("with its wave"), default=False)  # it follows a decision on another member
    wave = models.UUIDField(null=True, editable=False)

    class Meta:
        verbose_name = _("decision")
        verbose_name_plural = _("decisions")
        indexes = [
            models.Index(fields=["wave", "id"], condition=Q(wave__isnull=False), name="decision_wave"),
            models.Index(fields=["created_at"], condition=Q(audit=True), name="decision_audit"),
        ]

    def __str__(self) -> str:
        return self.get_action_display()


class Receipt(models.Model):
    """What a decision in the queue replaced, for as long as it can be undone."""

    decision = models.OneToOneField(Decision, models.CASCADE, primary_key=True, related_name="receipt")
    step = models.BigIntegerField(db_index=True)  # the first decision of those that one key press made
    before_json = models.TextField()

    def __str__(self) -> str:
        return f"#{self.pk}"

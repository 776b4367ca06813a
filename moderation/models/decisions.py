from django.conf import settings
from django.db import models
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

    class Meta:
        verbose_name = _("decision")
        verbose_name_plural = _("decisions")

    def __str__(self) -> str:
        return self.get_action_display()

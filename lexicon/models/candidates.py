from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from lexicon.models.entries import EntryAction


class Candidate(models.Model):
    """A proposed change to the lexicon, which waits for a person."""

    class Kind(models.TextChoices):
        WORD = "word", _("New word")
        DISGUISE = "disguise", _("New disguise")
        ALLOW = "allow", _("Allowed phrase")
        UNLESS = "unless", _("Unless rule")
        REQUIRES = "requires", _("Requires rule")
        RETIRE = "retire", _("Retirement")

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")

    key = models.TextField(unique=True)  # the same proposal has the same key in every run
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    word = models.TextField(_("word"), blank=True)
    target = models.TextField(blank=True)  # the listed word that it disguises or repairs
    category = models.TextField(_("category"), blank=True)
    action = models.CharField(_("action"), max_length=10, choices=EntryAction, blank=True)
    probability = models.FloatField(_("probability"))
    reasons = models.JSONField(default=list)  # pairs of a code and its value
    backtest = models.JSONField(default=dict)
    # Ids, not texts, so that erasure leaves no copy here.
    example_samples = models.JSONField(default=list)
    example_messages = models.JSONField(default=list)
    proposed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-probability", "pk"]
        verbose_name = _("candidate")
        verbose_name_plural = _("candidates")

    def __str__(self) -> str:
        return self.word or self.target

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from moderation.models.scenes import Scene


class Run(models.Model):
    """One training or mining, from the request to its figures or its error."""

    class Kind(models.TextChoices):
        TRAINING = "training", _("Training")
        MINING = "mining", _("Mining")

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        SKIPPED = "skipped", _("Skipped")
        FAILED = "failed", _("Failed")

    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    scene = models.ForeignKey(Scene, models.CASCADE, null=True, verbose_name=_("scene"))  # mining reads them all
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.QUEUED)
    nightly = models.BooleanField(_("nightly"), default=False)
    requested_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("requested by")
    )
    requested_at = models.DateTimeField(_("requested"), auto_now_add=True)
    started_at = models.DateTimeField(_("started"), null=True)
    finished_at = models.DateTimeField(_("finished"), null=True)
    lease_until = models.DateTimeField(null=True)
    progress = models.FloatField(_("progress"), default=0)
    stage = models.TextField(_("stage"), blank=True)
    outcome = models.TextField(_("outcome"), blank=True)  # in words: what it did, why it did nothing, or the error
    figures = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        constraints = [models.UniqueConstraint(fields=["kind"], condition=Q(state="running"), name="one_run_a_kind")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} #{self.pk}"

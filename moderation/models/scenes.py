from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from classifier.engine import Budget

DEFAULT_SCENE, MAIL_SCENE = "default", "mail"
FINEST_PERCENT = 0.0001


def validate_budget(percent: float) -> None:
    if percent < 0 or 0 < percent < FINEST_PERCENT:
        raise ValidationError(_("Give 0, or at least %(least)s."), params={"least": FINEST_PERCENT})


class Scene(models.Model):
    """A place that text comes from, with its policy."""

    slug = models.SlugField(_("code"), primary_key=True, help_text=_("What the API and the commands call it."))
    name = models.CharField(_("name"), max_length=100, blank=True)
    ham_blocked_percent = models.FloatField(
        _("good messages blocked, at most (%)"), default=0.1, validators=[validate_budget, MaxValueValidator(50)]
    )
    spam_passed_percent = models.FloatField(
        _("spam passed, at most (%)"), default=3.0, validators=[validate_budget, MaxValueValidator(99)]
    )
    rfs = models.FloatField(
        "RFS",
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("The distance beyond which a message is safely spam. Leave it empty to follow the budgets."),
    )
    rfh = models.FloatField(
        "RFH",
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("The distance beyond which a message is safely good. Leave it empty to follow the budgets."),
    )
    minimum_risk = models.BooleanField(
        _("minimum-risk mode"), default=False, help_text=_("Use RFS alone: pass all that is not safely spam.")
    )
    detectors = models.JSONField(_("detectors"), default=dict, blank=True)  # name: action
    category_actions = models.JSONField(_("action by category"), default=dict, blank=True)  # code: action
    shadow = models.BooleanField(
        _("shadow mode"), default=False, help_text=_("Record and queue as usual, but always answer pass.")
    )
    audit_percent = models.FloatField(
        _("audited at random (%)"),
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text=_("The share of passed and blocked messages that reviewers check, to measure the true error rates."),
    )
    overdue_hours = models.PositiveIntegerField(
        _("overdue after (hours)"), default=24, validators=[MinValueValidator(1), MaxValueValidator(365 * 24)]
    )
    overdue_action = models.CharField(
        _("what happens to overdue items"),
        max_length=10,
        choices=[("wait", _("They keep waiting")), ("pass", _("Pass")), ("block", _("Block"))],
        default="wait",
    )
    daily_capacity = models.PositiveIntegerField(
        _("review capacity (items a day)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**9)],
        help_text=_("It limits nothing by itself. Budgets that fit it are proposed below."),
    )
    flag_review = models.BooleanField(
        _("review counts as flagged"),
        default=True,
        help_text=_("For OpenAI and Dify clients, which know only yes and no."),
    )
    retention_days = models.PositiveIntegerField(
        _("remove messages after (days)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text=_(
            "Leave it empty to keep them for ever. Removal starts within a minute and cannot be undone."
            " Samples, waiting items, held mail and the dashboard's counts always stay."
        ),
    )
    samples_erased_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["slug"]
        verbose_name = _("scene")
        verbose_name_plural = _("scenes")

    def __str__(self) -> str:
        return self.name or self.slug

    @property
    def budget(self) -> Budget:
        return Budget(
            ham_blocked=self.ham_blocked_percent / 100,
            spam_passed=self.spam_passed_percent / 100,
            rfs=self.rfs,
            rfh=self.rfh,
            minimum_risk=self.minimum_risk,
        )

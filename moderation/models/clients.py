from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_REQUESTS_PER_MINUTE = 10**9


class Scope(models.TextChoices):
    MODERATE = "moderate", _("Moderate: send, read, report and erase its own messages")
    TRUSTED = "trusted", _("Trusted: its feedback is a decision, and it manages samples")
    LEXICON = "lexicon", _("Lexicon: manage entries and candidates")


def default_scopes() -> list[str]:
    return [Scope.MODERATE.value]


class Client(models.Model):
    """An app that sends messages. Its keys share its messages, so a key can be replaced."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("client")
        verbose_name_plural = _("clients")

    def __str__(self) -> str:
        return self.name


class ApiKey(models.Model):
    client = models.ForeignKey(Client, models.CASCADE, related_name="keys", verbose_name=_("client"))
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = models.JSONField(_("scopes"), default=default_scopes)
    scenes = models.JSONField(_("scenes"), default=list, blank=True)  # none means all
    requests_per_minute = models.PositiveIntegerField(
        _("requests a minute"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_REQUESTS_PER_MINUTE)],
        help_text=_("Leave it empty for no limit."),
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    window_start = models.FloatField(default=0, editable=False)
    window_requests = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return f"{self.prefix}…"

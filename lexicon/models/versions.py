from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from menshen.support.fields import BlobField


class Edit(models.TextChoices):
    ADD = "add", _("Add an entry")
    CHANGE = "change", _("Change entries")
    DELETE = "delete", _("Delete entries")
    ALLOW = "allow", _("Allow a phrase")
    DISALLOW = "disallow", _("Delete allowed phrases")
    IMPORT = "import", _("Import")
    STARTER = "starter", _("Load the starter lexicon")
    APPROVE = "approve", _("Approve candidates")
    ROLL_BACK = "roll back", _("Roll back")


class LexiconVersion(models.Model):
    """The whole lexicon at one time; the highest number is live. An old one keeps its changes, but not its `data`."""

    number = models.PositiveIntegerField(_("version"), primary_key=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("author")
    )
    summary = models.CharField(_("summary"), max_length=200)  # an `Edit`, then perhaps ": " and its subject
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    entry_count = models.PositiveIntegerField(_("entries"))
    change_count = models.PositiveIntegerField(_("changes"))
    format = models.PositiveSmallIntegerField()
    checksum = models.CharField(max_length=64)
    data = BlobField()

    class Meta:
        ordering = ["-number"]
        verbose_name = _("lexicon version")
        verbose_name_plural = _("lexicon versions")

    def __str__(self) -> str:
        return f"v{self.number}"

    @property
    def description(self) -> str:
        edit, separator, subject = self.summary.partition(": ")
        return f"{Edit(edit).label}{separator}{subject}"


class Change(models.Model):
    """What a version did to one word. A side is null, an entry's fields, or an allowed phrase as a string."""

    version = models.ForeignKey(LexiconVersion, models.CASCADE, related_name="changes")
    word = models.TextField(_("word"), db_index=True)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.word

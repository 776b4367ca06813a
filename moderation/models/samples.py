from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.clients import Client
from moderation.models.messages import Message
from moderation.models.scenes import Scene


class Label(models.TextChoices):
    SPAM = "spam", _("Spam")
    HAM = "ham", _("Ham")


class SampleImport(models.Model):
    """One import. Its samples are staged in short transactions, and stay unseen until `finished_at` is set."""

    source = models.TextField(_("source"))
    alive_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.source


class SampleQuerySet(models.QuerySet["Sample"]):
    def visible(self) -> SampleQuerySet:
        staged = SampleImport.objects.filter(finished_at=None)
        return self.filter(Q(batch=None) | ~Q(batch__in=staged))

    def with_content(self) -> SampleQuerySet:
        """Adds `content`: the text, wherever it is stored."""
        return self.annotate(content=Coalesce("message__text", "text"))


class Sample(models.Model):
    """A labelled text. An imported one holds its text; one made by a decision refers to its message."""

    scene = models.ForeignKey(Scene, models.PROTECT, verbose_name=_("scene"))
    label = models.CharField(_("label"), max_length=4, choices=Label)
    category = models.TextField(_("category"), blank=True)
    text = models.TextField(_("text"), blank=True)
    digest = models.CharField(max_length=32, db_index=True, editable=False)
    message = models.OneToOneField(Message, models.PROTECT, null=True, editable=False, related_name="sample")
    batch = models.ForeignKey(SampleImport, models.CASCADE, null=True, editable=False, related_name="samples")
    client = models.ForeignKey(Client, models.PROTECT, null=True, editable=False, db_index=False, related_name="+")
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    objects = SampleQuerySet.as_manager()

    class Meta:
        verbose_name = _("sample")
        verbose_name_plural = _("samples")

    def __str__(self) -> str:
        return f"#{self.pk}"

"""The lexicon as people edit it. Edits go through `services.versions.editing`, which publishes them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from lexicon.engine import MAX_WORD_LENGTH

MAX_CATEGORY_LENGTH = 50
DEFAULT_CATEGORY = "other"
BUILT_IN_CATEGORIES = {
    "advert": _("Adverts"),
    "fraud": _("Fraud"),
    "gambling": _("Gambling"),
    "adult": _("Adult services"),
    "tobacco": _("Tobacco"),
    "contraband": _("Contraband"),
    "abuse": _("Abuse"),
    "contact": _("Contact details"),
    DEFAULT_CATEGORY: _("Other"),
}


class EntryAction(models.TextChoices):
    OBSERVE = "observe", _("Observe")
    MASK = "mask", _("Mask")
    REVIEW = "review", _("Review")
    BLOCK = "block", _("Block")


class Category(models.Model):
    code = models.CharField(
        _("code"), max_length=MAX_CATEGORY_LENGTH, unique=True, help_text=_("What verdicts and files call it.")
    )
    name = models.CharField(_("name"), max_length=100, blank=True, help_text=_("What pages call it, if not its code."))

    class Meta:
        ordering = ["code"]
        verbose_name = _("category")
        verbose_name_plural = _("categories")

    def __str__(self) -> str:
        return self.name or str(BUILT_IN_CATEGORIES.get(self.code, self.code))


class Entry(models.Model):
    """`requires`, `unless`, `variants` and `scenes` hold one value a line."""

    word = models.CharField(_("word"), max_length=MAX_WORD_LENGTH)
    folded = models.TextField(unique=True, editable=False)
    category = models.ForeignKey(Category, models.PROTECT, to_field="code", verbose_name=_("category"))
    action = models.CharField(_("action"), max_length=10, choices=EntryAction, default=EntryAction.REVIEW)
    requires = models.TextField(_("requires"), blank=True, help_text=_("Hit only when one of these words is near."))
    unless = models.TextField(_("unless"), blank=True, help_text=_("Never hit when one of these words is near."))
    variants = models.TextField(_("variants"), blank=True, help_text=_("Other spellings and allusions of the word."))
    scenes = models.TextField(_("scenes"), blank=True, help_text=_("Choose none to use it in every scene."))
    exact = models.BooleanField(_("exact only"), default=False, help_text=_("Do not look for disguises."))
    enabled = models.BooleanField(_("enabled"), default=True)
    note = models.TextField(_("note"), blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")

    def __str__(self) -> str:
        return self.word


class AllowedPhrase(models.Model):
    phrase = models.CharField(
        _("phrase"), max_length=MAX_WORD_LENGTH, help_text=_("Hits that lie wholly inside it are cancelled.")
    )
    folded = models.TextField(unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("allowed phrase")
        verbose_name_plural = _("allowed phrases")

    def __str__(self) -> str:
        return self.phrase

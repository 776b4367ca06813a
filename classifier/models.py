from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from menshen.support.fields import BlobField


class ModelVersion(models.Model):
    """An immutable trained model. `data` is an .npz file that carries its own format number."""

    scene = models.SlugField(_("scene"))
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    samples_read_at = models.DateTimeField()
    samples_fingerprint = models.CharField(max_length=64)
    summary = models.JSONField()
    comparison = models.JSONField(null=True)  # with the model that was active, on the hold-out
    checksum = models.CharField(max_length=64)
    data = BlobField()

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("model version")
        verbose_name_plural = _("model versions")

    def __str__(self) -> str:
        return f"{self.scene} v{self.pk}"


class Activation(models.Model):
    """A model put live. Append-only: a scene's latest activation is its pointer."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="activations")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.version)

from django.db import models


class Process(models.Model):
    """What a running process last said of itself, so that any web process can speak for them all."""

    name = models.TextField(primary_key=True)  # its role, host and process id
    role = models.CharField(max_length=10)
    seen_at = models.DateTimeField()
    lexicon_version = models.PositiveIntegerField(null=True)  # none if it judges no messages
    model_versions = models.JSONField(default=dict)  # scene: version
    counts = models.JSONField(default=list)  # its Prometheus samples, each as family, name, labels and value

    def __str__(self) -> str:
        return self.name

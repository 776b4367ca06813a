from uuid import UUID

from django.db import models

from moderation.models.messages import Message
from moderation.models.scenes import Scene


class RetentionMark(models.Model):
    """How far retention has come in a scene: each message up to `passed` has been removed or spared."""

    scene = models.OneToOneField(Scene, models.CASCADE, primary_key=True, related_name="+")
    passed = models.UUIDField(default=UUID(int=0))

    def __str__(self) -> str:
        return self.scene_id


class Spared(models.Model):
    """An old message that was still needed when retention came to it, and when to look at it again."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    scene = models.ForeignKey(Scene, models.CASCADE, db_index=False, related_name="+")
    due_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["scene", "due_at"], name="spared_due")]

    def __str__(self) -> str:
        return str(self.message_id)

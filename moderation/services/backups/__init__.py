from moderation.services.backups.backing_up import back_up
from moderation.services.backups.restoring import restore

__all__ = ["back_up", "restore"]

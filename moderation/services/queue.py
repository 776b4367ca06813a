"""What waits for a reviewer."""

from collections.abc import Sequence

from menshen.support.database import insert_rows, stored_now
from moderation.engine.verdict import Verdict
from moderation.models import Message, QueueItem, Reason, Scene

UNSCORED_RISK = 0.5


def admit(judged: Sequence[tuple[str, Scene, Verdict]]) -> None:
    """Queue those of the newly judged messages that need a person."""
    if waiting := [(message_id, scene, verdict) for message_id, scene, verdict in judged if verdict.action == "review"]:
        now = stored_now()
        insert_rows(
            QueueItem,
            ("message_id", "scene_id", "category", "risk", "reason", "queued_at"),
            (
                (message_id, scene.slug, *_rank(verdict), Reason.VERDICT.value, now)
                for message_id, scene, verdict in waiting
            ),
        )


def raise_for_review(message: Message, reason: Reason, note: str = "") -> None:
    """Queue a judged message, unless it already waits. Its outcome stands until someone decides."""
    assert message.verdict
    category, risk = _rank(message.verdict)
    fields = {"scene_id": message.scene_id, "category": category, "risk": risk, "reason": reason}
    QueueItem.objects.update_or_create(
        message=message, defaults={"note": note} if note else {}, create_defaults={**fields, "note": note}
    )


def _rank(verdict: Verdict) -> tuple[str, float]:
    return verdict.categories[
        0
    ] if verdict.categories else "", UNSCORED_RISK if verdict.score is None else verdict.score


def tend() -> None:
    """The queue's background round."""

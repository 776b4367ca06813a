"""A message as clients see it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, cast

import msgspec

from moderation.engine.verdict import Action, Clue, Hit, Point, Verdict, Versions, mask
from moderation.models import Message

MessageStatus = Literal["pending", "in_review", "done"]


class Decided(msgspec.Struct):
    """What a person said of the message. It outranks the verdict. If `expired`, it waited too long for one."""

    action: Literal["pass", "block"]
    category: str | None
    decided_at: datetime
    expired: bool


class Answer(msgspec.Struct, gc=False):
    """A message and its verdict. The verdict's fields are empty while `status` is `pending`."""

    id: str | None
    scene: str
    client_id: str | None
    status: MessageStatus
    action: Action | None
    score: float | None
    categories: Sequence[str]
    masked: str | None
    hits: Sequence[Hit]
    point: Point | None
    decided_by: str | None
    versions: Versions | None
    clues: Sequence[Clue] = ()
    decision: Decided | None = None
    erased: bool = False


def status_after(verdict: Verdict | None, *, shadow: bool) -> MessageStatus:
    if verdict is None:
        return "pending"
    return "in_review" if verdict.action == "review" and not shadow else "done"


def answer(
    message_id: str | None, scene: str, reference: str | None, text: str, verdict: Verdict | None, *, shadow: bool
) -> Answer:
    if verdict is None:
        return Answer(message_id, scene, reference, "pending", None, None, (), None, (), None, None, None)
    return Answer(
        message_id,
        scene,
        reference,
        status_after(verdict, shadow=shadow) if message_id else "done",
        "pass" if shadow else verdict.action,
        verdict.score,
        verdict.categories,
        text if shadow else mask(text, verdict.hits),
        verdict.hits,
        verdict.point,
        "shadow" if shadow else verdict.decided_by,
        verdict.versions,
    )


def answer_for(message: Message) -> Answer:
    found = answer(
        message.id.hex,
        message.scene_id,
        message.reference or None,
        message.text,
        message.verdict,
        shadow=message.shadow,
    )
    found.status = cast(MessageStatus, message.status)
    if message.erased:
        found.masked, found.erased = None, True
    if message.decided_at:
        action = cast(Literal["pass", "block"], message.decided_action)
        found.decision = Decided(action, message.decided_category or None, message.decided_at, message.expired)
    return found

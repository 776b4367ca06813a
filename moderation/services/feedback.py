"""What clients and their users say of a message after its verdict."""

from django.db import transaction

from menshen.support.errors import Refusal
from moderation.models import Message, Reason, Status
from moderation.services import queue, scoring
from moderation.services.decisions import OUTCOMES, decide, lock_message


def give_feedback(message: Message, label: str, category: str, *, trusted: bool) -> None:
    """A trusted client's word is a decision. Any other's, if it disagrees, brings the message to a reviewer."""
    action = OUTCOMES[label]
    _score_if_pending(message)
    with transaction.atomic():
        message = _locked(message)
        agrees = message.decided_action == action and category in ("", message.decided_category)
        if agrees and not message.expired:
            return  # a retry, or agreement with a reviewer
        if trusted:
            decide(message.pk, action, category=category, reviewer=None)
        elif action != (message.decided_action or message.action):
            queue.raise_for_review(message, Reason.FEEDBACK, f"{label} {category}".strip())


def report_message(message: Message, reason: str) -> None:
    _score_if_pending(message)
    with transaction.atomic():
        message = _locked(message)
        if message.decided_action != "block":
            queue.raise_for_review(message, Reason.REPORT, reason)


def _score_if_pending(message: Message) -> None:
    if message.status == Status.PENDING:
        scoring.score_messages([message.pk])


def _locked(message: Message) -> Message:
    message = lock_message(message.pk)
    if message.erased:
        raise Refusal("This message was erased.", code="conflict")
    return message

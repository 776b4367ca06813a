"""After the drill: what was acknowledged, against what the database and the receiver hold."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.utils import timezone

from benchmarks.drill.traffic import BANNED, Traffic
from benchmarks.servers import wait_for
from moderation.models import Decision, Delivery, Message, Process, Status

Findings = Iterator[tuple[str, int]]  # a promise, and how often it was broken


def is_settled() -> bool:
    waiting = Message.objects.filter(status=Status.PENDING), Delivery.objects.filter(state=Delivery.State.PENDING)
    return not any(rows.exists() for rows in waiting)


def is_swept() -> bool:
    """With no traffic, only a sweep makes the delivery worker report."""
    reports = Process.objects.filter(role="delivery", seen_at__gt=timezone.now())
    with suppress(TimeoutError):
        return wait_for(reports.exists)
    return False


def audit_verdicts(traffic: Traffic) -> Findings:
    copies: Counter[str] = Counter()
    differing = false_passes = 0
    for message in Message.objects.filter(reference__gt="").iterator():
        said, verdict = traffic.answers.get(message.reference), message.verdict
        if said and verdict:
            copies[message.reference] += 1
            differing += message.pk.hex != said["id"]
            if said["status"] != "pending":
                differing += (said["action"], said["score"]) != (verdict.action, verdict.score)
            false_passes += BANNED in message.text and verdict.action != "block"
    # A worker writes one event with each verdict, so a second verdict would leave a second event.
    scored = Counter(Delivery.objects.filter(decision=None).values_list("message__reference", flat=True))
    asynchronous = [reference for reference, said in traffic.answers.items() if said.get("asynchronous")]
    yield "Every acknowledged message is stored once, with a verdict.", sum(copies[r] != 1 for r in traffic.answers)
    yield "Every asynchronous message was given exactly one verdict.", sum(scored[r] != 1 for r in asynchronous)
    yield "The stored verdict is the one that was answered.", differing
    yield "No text with a blocked word got through.", false_passes


def audit_decisions(traffic: Traffic) -> Findings:
    stored = Counter((pk.hex, action) for pk, action in Decision.objects.values_list("message", "action"))
    yield "Every acknowledged decision is kept, once.", sum(stored[made] != 1 for made in traffic.decisions.items())


def audit_webhooks(traffic: Traffic, events: list[dict[str, Any]]) -> Findings:
    arrived = {(event["type"], event["data"]["id"], event["data"]["action"]) for event in events}
    actions = {pk.hex: action for pk, action in Message.objects.values_list("pk", "action").iterator()}
    asynchronous = [said["id"] for said in traffic.answers.values() if said.get("asynchronous")]
    due = {("message.scored", pk, actions.get(pk)) for pk in asynchronous}
    due |= {("review.decided", *made) for made in traffic.decisions.items()}
    yield f"All {len(due):,} webhook events arrived, rightly signed.", len(due - arrived)

import secrets
import time
from datetime import UTC, datetime
from uuid import UUID

import msgspec
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.engine.verdict import Verdict
from moderation.models.clients import Client
from moderation.models.scenes import Scene

decode_verdict = msgspec.json.Decoder(Verdict).decode


class Action(models.TextChoices):
    PASS = "pass", _("Pass")
    REVIEW = "review", _("Review")
    BLOCK = "block", _("Block")


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    IN_REVIEW = "in_review", _("In review")
    DONE = "done", _("Done")


def new_ids(count: int, at: datetime | None = None) -> list[str]:
    """Version 7 UUIDs in hex: they sort by time, so inserts stay at the end of the index."""
    milliseconds = int((at.timestamp() if at else time.time()) * 1000)
    first = milliseconds << 80 | 0x7 << 76 | secrets.randbits(12) << 64 | 0b10 << 62
    first |= secrets.randbits(61)
    return [f"{number:032x}" for number in range(first, first + count)]


def first_id_at(moment: datetime) -> UUID:
    """No message since `moment` has a smaller id, so the primary key also serves as the index on time."""
    return UUID(int=max(int(moment.timestamp() * 1000), 0) << 80)


def moment_of(message_id: UUID) -> datetime:
    return datetime.fromtimestamp((message_id.int >> 80) / 1000, UTC)


class Message(models.Model):
    """What came in, with its verdict. `text` is the one copy of it, which erasure clears."""

    id = models.UUIDField(primary_key=True, editable=False)
    created_at = models.DateTimeField(_("received"), default=timezone.now)
    scene = models.ForeignKey(Scene, models.PROTECT, db_index=False, verbose_name=_("scene"))
    client = models.ForeignKey(Client, models.PROTECT, null=True, db_index=False, verbose_name=_("client"))
    reference = models.TextField(_("client's id"), blank=True)  # `client_id` in the API
    author = models.TextField(_("author"), blank=True)
    text = models.TextField(_("text"), blank=True)
    digest = models.CharField(max_length=32, blank=True)
    erased = models.BooleanField(_("erased"), default=False)

    status = models.CharField(_("status"), max_length=10, choices=Status)
    lease_until = models.DateTimeField(null=True)
    action = models.CharField(_("verdict"), max_length=10, choices=Action, blank=True)
    score = models.FloatField(_("score"), null=True)
    verdict_json = models.TextField(blank=True)
    shadow = models.BooleanField(_("shadow mode"), default=False)

    # The latest decision, repeated here so that repeats of the text and filters need no join.
    decided_action = models.CharField(_("decision"), max_length=10, choices=Action, blank=True)
    decided_category = models.TextField(blank=True)
    decided_at = models.DateTimeField(_("decided"), null=True)
    expired = models.BooleanField(default=False)  # that decision is a timer's, and nobody's word

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        permissions = [("export_message", "Can export messages")]
        # Every index is partial: an ordinary message that passes is in none of them.
        indexes = [
            models.Index(fields=["id"], condition=Q(status="pending"), name="message_pending"),
            models.Index(
                fields=["digest", "scene"], condition=Q(decided_at__isnull=False, expired=False), name="message_decided"
            ),
            models.Index(fields=["author", "client", "id"], condition=Q(author__gt=""), name="message_author"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["client", "reference"], condition=Q(reference__gt=""), name="message_reference"
            )
        ]

    def __str__(self) -> str:
        return self.id.hex

    @property
    def verdict(self) -> Verdict | None:
        return decode_verdict(self.verdict_json) if self.verdict_json else None


class EntryHit(models.Model):
    """A listed word that a message hit, once for each word, for the entries' figures and for search."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="entry_hits")
    word = models.TextField()
    action = models.CharField(max_length=10)
    upheld = models.BooleanField(null=True)  # False: it held the message back, and a reviewer passed it

    class Meta:
        indexes = [models.Index(fields=["word", "upheld", "message"], name="hit_word")]

    def __str__(self) -> str:
        return self.word


class Tally(models.Model):
    """One count of one day in one scene, kept by a worker so that the dashboard reads no old messages."""

    class Kind(models.TextChoices):
        VERDICT = "verdict"
        WORD = "word"  # `name` is the word
        DECISION = "decision"  # `name` is the reviewer's id
        OUTCOME = "outcome"  # the decisions on messages whose verdict was review

    kind = models.CharField(max_length=10, choices=Kind)
    day = models.DateField()
    scene = models.ForeignKey(Scene, models.CASCADE, db_index=False, related_name="+")
    name = models.TextField(blank=True)
    action = models.CharField(max_length=10, blank=True)
    count = models.BigIntegerField()
    counted_until = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "day", "scene", "name", "action"], name="one_tally")]

    def __str__(self) -> str:
        return f"{self.day} {self.kind} {self.name} {self.action}"

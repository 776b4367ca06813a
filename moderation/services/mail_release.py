"""Delivering held mail once it is passed. One worker has a mail at a time, under a lease."""

import logging
import time
from datetime import timedelta

import msgspec
from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from menshen.support.database import DATABASE_ERRORS
from menshen.support.wake import wake
from moderation.engine.mail.envelope import Envelope
from moderation.engine.mail.forged_tags import without_unsigned_tags
from moderation.engine.mail.smtp import TIMEOUT_SECONDS, Handover, send_mail
from moderation.engine.text import storable
from moderation.models import Action, HeldMail, MailPolicy, MailRecord, MailSource

logger = logging.getLogger(__name__)
TASK = "moderation.tasks.release_mail"
UNDO_WINDOW = timedelta(seconds=10)
LEASE = timedelta(seconds=TIMEOUT_SECONDS + 60)
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(hours=1)
MAX_ERROR_LENGTH = 2000
RECORD_PAUSE_SECONDS = 1


def release_due() -> None:
    while held := _claim():
        if source := MailSource.objects.filter(pk=held.pk).first():  # unless it was erased just now
            envelope = msgspec.convert(held.envelope, Envelope)
            raw = without_unsigned_tags(bytes(source.raw))
            handover = send_mail(raw, envelope, settings.MAIL_RELEASE_HOST, settings.MAIL_RELEASE_PORT)
            _record_patiently(held, envelope, handover)


@transaction.atomic
def retry_releases(held: QuerySet[HeldMail]) -> int:
    """Make failed releases due now. One that is under way keeps its lease, so nothing is sent twice."""
    wake(TASK)
    return _passed().filter(pk__in=held.values("pk"), failures__gt=0).update(due_at=timezone.now())


def _passed() -> QuerySet[HeldMail]:
    return HeldMail.objects.filter(
        released_at=None,
        record__message__decided_action=Action.PASS,
        record__message__decided_at__lte=timezone.now() - UNDO_WINDOW,
    )


def _claim() -> HeldMail | None:
    now = timezone.now()
    while held := _passed().filter(due_at__lte=now, lease_until__lte=now).order_by("due_at").first():
        # Every claim moves the lease, so this matches only if no other worker has had the mail since it was read.
        if HeldMail.objects.filter(pk=held.pk, lease_until=held.lease_until).update(lease_until=now + LEASE):
            return held
    return None


def _record_patiently(held: HeldMail, envelope: Envelope, handover: Handover) -> None:
    """A delivery that is not recorded is made again, so a database that is locked or restarting is waited for."""
    deadline = time.monotonic() + LEASE.total_seconds()
    while time.monotonic() < deadline:
        try:
            return _record(held, envelope, handover)
        except DATABASE_ERRORS as error:
            logger.warning("The release of mail %s is not recorded yet: %s", held, error)
            connection.close()
            time.sleep(RECORD_PAUSE_SECONDS)
    return _record(held, envelope, handover)


@transaction.atomic
def _record(held: HeldMail, envelope: Envelope, handover: Handover) -> None:
    now, row = timezone.now(), HeldMail.objects.filter(pk=held.pk)
    if handover.remaining:
        # Never given up: the sender was told that the mail had been accepted, and nobody else has it.
        row.update(
            envelope=msgspec.to_builtins(msgspec.structs.replace(envelope, recipients=handover.remaining)),
            failures=held.failures + 1,
            error=storable(handover.error[:MAX_ERROR_LENGTH]),
            due_at=now + min(FIRST_RETRY * 2 ** min(held.failures, 10), LONGEST_RETRY),
            lease_until=now,
        )
        return
    row.update(released_at=now, error="")
    if not MailPolicy.objects.filter(scene__message=held.pk, keep_passed=True).exists():
        MailSource.objects.filter(pk=held.pk).delete()
        MailRecord.objects.filter(pk=held.pk).update(source_kept=False)

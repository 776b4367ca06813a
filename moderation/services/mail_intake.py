"""Taking a mail in: one verdict from the pipeline and the sender lists, and no more kept than the scene wants."""

import copy
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import msgspec
from django.db import connection, transaction

from menshen.support.database import insert_rows
from moderation.engine.limits import MAX_MAIL_BYTES
from moderation.engine.mail import Mail, MailTooComplex, read_mail
from moderation.engine.mail.envelope import WIRE, Envelope
from moderation.engine.mail.headers import read_headers
from moderation.engine.policy import mark_unread
from moderation.engine.text import digest, storable
from moderation.engine.verdict import Verdict
from moderation.models import DEFAULT_SCENE, HeldMail, MailPolicy, MailRecord, MailSource
from moderation.models.messages import new_ids
from moderation.services.answers import Answer, answer
from moderation.services.judging import judge
from moderation.services.messages import Name, store_once, stored_name
from moderation.services.scenes import ServedScene, served_scene
from moderation.services.sender_lists import apply_sender_lists
from moderation.services.verdicts import Arrival
from moderation.services.webhooks import announce_verdicts

MAX_UNHELD_SOURCE_BYTES = 2**20
MAX_HEADER_LENGTH = 1000
Fate = Literal["deliver", "reject", "hold", "too_large"]
_AS_IN_JSON = msgspec.Meta(description="Only for `message/rfc822`; it means what it does in a JSON body.")


class MailOptions(msgspec.Struct, forbid_unknown_fields=True):
    scene: Annotated[Name, _AS_IN_JSON] = DEFAULT_SCENE
    client_id: Annotated[Name, _AS_IN_JSON] = ""
    author: Annotated[Name, _AS_IN_JSON] = ""
    store: Annotated[bool, _AS_IN_JSON] = True
    explain: Annotated[bool, _AS_IN_JSON] = False


class _Policy(NamedTuple):
    """The columns of a MailPolicy. A scene without one only tags."""

    reject_on_block: bool = False
    hold_on_review: bool = False
    keep_passed: bool = False


@dataclass(frozen=True, slots=True)
class Filtered:
    answer: Answer
    fate: Fate
    problem: str | None  # why the mail was not read in full


def filter_mail(
    raw: bytes,
    options: MailOptions,
    *,
    envelope: Envelope | None = None,
    client_id: int | None = None,
    announce: bool = False,
) -> Filtered:
    """Judge and store. Only mail with an envelope can be rejected or held, and a hold is committed on return."""
    served = served_scene(options.scene)
    scene = served.scene
    mail, key, verdict = _judge(raw, served, envelope)
    policy = _policy(scene.slug)
    fate = _fate(verdict, policy, len(raw)) if envelope and not scene.shadow else "deliver"
    text, reference, author = storable(mail.text), stored_name(options.client_id), stored_name(options.author)
    result = answer(None, scene.slug, reference or None, text, verdict, shadow=scene.shadow)
    if options.store:
        arrival = Arrival(new_ids(1)[0], served, text, key, reference, author, verdict)
        keeps_body = verdict.action != "pass" or policy.keep_passed
        if not keeps_body:
            arrival = _without_body(arrival, verdict, _short(mail.subject))
        with transaction.atomic():
            [stored] = store_once([arrival], client_id)
            if stored.id == arrival.id:
                result.id, result.status = stored.id, stored.status
                _store_record(arrival.id, mail, envelope, fate, keeps_body=keeps_body)
                if keeps_body:
                    _store_source(arrival.id, raw, hold_for=envelope if fate == "hold" else None)
                if announce:
                    announce_verdicts({arrival.id: client_id})
            else:  # a client's retry
                result = stored
    if options.explain and served.scorer:
        result.clues = served.scorer.clues(text)
    return Filtered(result, fate, None if scene.shadow else mail.problem)


def _judge(raw: bytes, served: ServedScene, envelope: Envelope | None) -> tuple[Mail, str, Verdict]:
    """The mail, the digest of what was judged, and the verdict."""
    try:
        mail = read_mail(raw)
        key, is_readable = digest(storable(mail.text)), True
    except MailTooComplex as error:
        # Its headers are all that a reviewer sees, so a decision must not pass for one on other mail with them.
        mail = replace(read_headers(raw), problem=str(error))
        key, is_readable = digest(raw.decode(WIRE)), False
    [verdict] = judge([storable(mail.text)], [key], [served])
    if not is_readable:  # a subject is too little for the machine's verdict
        verdict.score = verdict.point = None
        if verdict.decided_by != "reviewer":
            verdict.action = "pass"
    senders = [mail.sender_address, str(envelope.sender)] if envelope else [mail.sender_address]
    apply_sender_lists(verdict, served.scene, senders, envelope.server if envelope else "")
    if mail.problem:
        mark_unread(verdict)
    return mail, key, verdict


def _policy(slug: str) -> _Policy:
    with connection.cursor() as cursor:  # plain SQL, as every mail runs it
        columns = ", ".join(_Policy._fields)
        cursor.execute(f"SELECT {columns} FROM {MailPolicy._meta.db_table} WHERE scene_id = %s", [slug])
        return _Policy(*map(bool, cursor.fetchone() or ()))


def _fate(verdict: Verdict, policy: _Policy, size: int) -> Fate:
    if verdict.action == "block" and policy.reject_on_block:
        return "reject"
    if verdict.action == "review" and policy.hold_on_review:
        return "hold" if size <= MAX_MAIL_BYTES else "too_large"
    return "deliver"


def _store_record(message_id: str, mail: Mail, envelope: Envelope | None, fate: Fate, *, keeps_body: bool) -> None:
    sender, recipients = (envelope.sender, envelope.recipients) if envelope else (mail.sender_address, mail.recipients)
    attachments = [replace(file, name=_short(file.name)) for file in mail.attachments if keeps_body]
    row = {
        "message_id": message_id,
        "sender": _short(str(sender)),
        "recipients": storable(", ".join(map(str, recipients))),
        "shown_sender": _short(mail.sender),
        "server": envelope.server if envelope else "",
        "subject": _short(mail.subject),
        "attachments": msgspec.json.encode(attachments).decode(),
        "problem": mail.problem or "",
        "rejected": fate in ("reject", "too_large"),
        "body_kept": keeps_body,
        "source_kept": keeps_body,
    }
    insert_rows(MailRecord, tuple(row), [tuple(row.values())])


def _short(header: str) -> str:
    return storable(header[:MAX_HEADER_LENGTH])


def _without_body(arrival: Arrival, verdict: Verdict, subject: str) -> Arrival:
    """The subject and its hits stay. The digest is still the whole text's, which tells decisions not to learn."""
    unaudited = copy.copy(arrival.served.scene)
    unaudited.audit_percent = 0
    return msgspec.structs.replace(
        arrival,
        served=replace(arrival.served, scene=unaudited),
        text=subject,
        verdict=msgspec.structs.replace(verdict, hits=[hit for hit in verdict.hits if hit.end <= len(subject)]),
    )


def _store_source(message_id: str, raw: bytes, *, hold_for: Envelope | None) -> None:
    if hold_for:
        HeldMail.objects.create(record_id=message_id, envelope=msgspec.to_builtins(hold_for))
    elif len(raw) > MAX_UNHELD_SOURCE_BYTES:
        raw = raw[:MAX_UNHELD_SOURCE_BYTES] + b"\r\n[Menshen kept no more of this mail.]\r\n"
    insert_rows(MailSource, ("record_id", "raw"), [(message_id, raw)])

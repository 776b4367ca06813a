"""Taking mail in: one verdict from the pipeline and the sender lists, and no more kept than the scene wants."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Annotated, Literal, NamedTuple

import msgspec
from django.db import connection

from menshen.support.database import atomic_in_turn, insert_rows
from moderation.engine.limits import MAX_MAIL_BYTES
from moderation.engine.mail import Mail, MailTooComplex, read_headers, read_mail
from moderation.engine.mail.envelope import WIRE, Envelope
from moderation.engine.policy import mark_unread
from moderation.engine.text import digest, storable
from moderation.engine.verdict import Verdict
from moderation.models import DEFAULT_SCENE, HeldMail, MailPolicy, MailRecord, MailSource
from moderation.models.messages import new_ids
from moderation.services import sender_lists
from moderation.services.answers import Answer, answer
from moderation.services.judging import judge
from moderation.services.messages import Name, store_once, stored_name
from moderation.services.scenes import ServedScene, served_scene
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


class Received(NamedTuple):
    raw: bytes
    envelope: Envelope | None = None


@dataclass(frozen=True, slots=True)
class Filtered:
    answer: Answer
    fate: Fate
    problem: str | None  # why the mail was not read in full


@dataclass(slots=True)
class _Case:
    """A mail on its way from bytes to the database."""

    raw: bytes
    envelope: Envelope | None
    mail: Mail
    text: str
    digest: str
    is_readable: bool
    verdict: Verdict = field(init=False)
    fate: Fate = "deliver"
    keeps_body: bool = True


def filter_mail(
    raw: bytes,
    options: MailOptions,
    *,
    envelope: Envelope | None = None,
    client_id: int | None = None,
    announce: bool = False,
) -> Filtered:
    return filter_mails([Received(raw, envelope)], options, client_id=client_id, announce=announce)[0]


def filter_mails(
    mails: Sequence[Received], options: MailOptions, *, client_id: int | None = None, announce: bool = False
) -> list[Filtered]:
    """Judge and store, all or nothing. Only mail with an envelope can be rejected or held."""
    served = served_scene(options.scene)
    scene, cases = served.scene, [_read(*received) for received in mails]
    _judge(cases, served)
    policy = _policy(scene.slug)
    for case in cases:
        case.keeps_body = case.verdict.action != "pass" or policy.keep_passed
        if case.envelope and not scene.shadow:
            case.fate = _fate(case.verdict, policy, len(case.raw))
    if options.store:
        answers = _store(cases, served, options, client_id, announce=announce)
    else:
        answers = [_answer(None, case, served, options) for case in cases]
    if options.explain and served.scorer:
        for case, result in zip(cases, answers, strict=True):
            result.clues = served.scorer.clues(case.text)
    return [
        Filtered(result, case.fate, None if scene.shadow else case.mail.problem)
        for case, result in zip(cases, answers, strict=True)
    ]


def _read(raw: bytes, envelope: Envelope | None) -> _Case:
    try:
        mail = read_mail(raw)
    except MailTooComplex as error:
        mail = msgspec.structs.replace(read_headers(raw), problem=str(error))
        # Its headers are all that a reviewer sees, so a decision must not pass for one on other mail with them.
        return _Case(raw, envelope, mail, storable(mail.text), digest(raw.decode(WIRE)), is_readable=False)
    text = storable(mail.text)
    return _Case(raw, envelope, mail, text, digest(text), is_readable=True)


def _judge(cases: Sequence[_Case], served: ServedScene) -> None:
    verdicts = judge([case.text for case in cases], [case.digest for case in cases], [served] * len(cases))
    senders = [(case.mail.sender_address, str(case.envelope.sender) if case.envelope else "") for case in cases]
    rules = sender_lists.rules_for(served.scene.slug, chain.from_iterable(senders))
    for case, verdict, addresses in zip(cases, verdicts, senders, strict=True):
        if not case.is_readable:  # a subject is too little for the machine's verdict
            verdict.score = verdict.point = None
            if verdict.decided_by != "reviewer":
                verdict.action = "pass"
        sender_lists.apply_rules(verdict, rules, addresses, case.envelope.server if case.envelope else "")
        if case.mail.problem:
            mark_unread(verdict)
        case.verdict = verdict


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


def _answer(message_id: str | None, case: _Case, served: ServedScene, options: MailOptions) -> Answer:
    reference = stored_name(options.client_id) or None
    return answer(message_id, served.scene.slug, reference, case.text, case.verdict, shadow=served.scene.shadow)


def _store(
    cases: Sequence[_Case], served: ServedScene, options: MailOptions, client_id: int | None, *, announce: bool
) -> list[Answer]:
    arrivals = _arrivals(cases, served, options)
    with atomic_in_turn():
        stored = store_once(arrivals, client_id)
        # The others are a client's retries.
        new = {ours.id: case for case, ours, kept in zip(cases, arrivals, stored, strict=True) if kept.id == ours.id}
        if records := [_record(message_id, case) for message_id, case in new.items()]:
            insert_rows(MailRecord, tuple(records[0]), [tuple(record.values()) for record in records])
        for message_id, case in new.items():
            if case.keeps_body:
                _store_source(message_id, case.raw, hold_for=case.envelope if case.fate == "hold" else None)
        if announce:
            announce_verdicts(dict.fromkeys(new, client_id))
    return [_answer(kept.id, new[kept.id], served, options) if kept.id in new else kept for kept in stored]


def _arrivals(cases: Sequence[_Case], served: ServedScene, options: MailOptions) -> list[Arrival]:
    reference, author = stored_name(options.client_id), stored_name(options.author)
    unaudited = replace(served, scene=copy.copy(served.scene))
    unaudited.scene.audit_percent = 0
    arrivals = []
    for message_id, case in zip(new_ids(len(cases)), cases, strict=True):
        arrival = Arrival(message_id, served, case.text, case.digest, reference, author, case.verdict)
        if not case.keeps_body:
            # The subject and its hits stay. The digest is still the whole text's, which tells decisions not to learn.
            arrival.served, arrival.text = unaudited, _short(case.mail.subject)
            hits = [hit for hit in case.verdict.hits if hit.end <= len(arrival.text)]
            arrival.verdict = msgspec.structs.replace(case.verdict, hits=hits)
        arrivals.append(arrival)
    return arrivals


def _record(message_id: str, case: _Case) -> dict[str, object]:
    mail, envelope = case.mail, case.envelope
    sender, recipients = (envelope.sender, envelope.recipients) if envelope else (mail.sender_address, mail.recipients)
    attachments = [replace(file, name=_short(file.name)) for file in mail.attachments if case.keeps_body]
    return {
        "message_id": message_id,
        "sender": _short(str(sender)),
        "recipients": storable(", ".join(map(str, recipients))),
        "shown_sender": _short(mail.sender),
        "server": envelope.server if envelope else "",
        "subject": _short(mail.subject),
        "attachments": msgspec.json.encode(attachments).decode(),
        "problem": mail.problem or "",
        "rejected": case.fate in ("reject", "too_large"),
        "body_kept": case.keeps_body,
        "source_kept": case.keeps_body,
    }


def _short(header: str) -> str:
    return storable(header[:MAX_HEADER_LENGTH])


def _store_source(message_id: str, raw: bytes, *, hold_for: Envelope | None) -> None:
    if hold_for:
        HeldMail.objects.create(record_id=message_id, envelope=msgspec.to_builtins(hold_for))
    elif len(raw) > MAX_UNHELD_SOURCE_BYTES:
        raw = raw[:MAX_UNHELD_SOURCE_BYTES] + b"\r\n[Menshen kept no more of this mail.]\r\n"
    insert_rows(MailSource, ("record_id", "raw"), [(message_id, raw)])

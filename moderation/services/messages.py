"""Taking messages in: judged at once, or left pending for a worker."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

import msgspec
from django.db import IntegrityError, connection
from django.utils import timezone

from menshen.support.database import atomic_in_turn
from menshen.support.errors import Refusal
from menshen.support.wake import wake
from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.text import digest, storable
from moderation.models import DEFAULT_SCENE, Message, QueueItem, Status
from moderation.models.messages import first_id_at, new_ids
from moderation.services import scoring
from moderation.services.answers import Answer, answer, answer_for
from moderation.services.judging import judge
from moderation.services.scenes import ServedScene, served_scene
from moderation.services.verdicts import Arrival, store_messages

RETRY_WINDOW = timedelta(minutes=15)
MAX_NAME_LENGTH = 255
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)]
Number = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class Submission(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """A text to moderate."""

    text: Annotated[str, msgspec.Meta(max_length=MAX_TEXT_LENGTH)]
    scene: Annotated[Name | None, msgspec.Meta(description="`default` if left out.")] = None
    client_id: Annotated[
        Name | Number | None, msgspec.Meta(description="Your id for it, which makes retries safe.")
    ] = None
    author: Annotated[Name | Number | None, msgspec.Meta(description="Your id for its writer.")] = None
    store: Annotated[bool, msgspec.Meta(description="False keeps nothing, so no reviewer sees it.")] = True
    explain: Annotated[bool, msgspec.Meta(description="True adds the `clues`.")] = False


class ItemRefusal(Refusal):
    """A refusal that one submission of a batch caused."""

    def __init__(self, index: int, refusal: Refusal) -> None:
        super().__init__(str(refusal), code=refusal.code, field=refusal.field)
        self.index = index


def moderate_messages(submissions: Sequence[Submission], client_id: int | None) -> list[Answer]:
    """Judge and store, all or nothing."""
    arrivals = _arrivals(submissions)
    scenes = [arrival.served for arrival in arrivals]
    verdicts = judge([arrival.text for arrival in arrivals], [arrival.digest for arrival in arrivals], scenes)
    for arrival, verdict in zip(arrivals, verdicts, strict=True):
        arrival.verdict = verdict
    answers = store_once(arrivals, client_id)
    for index, (submission, arrival) in enumerate(zip(submissions, arrivals, strict=True)):
        if answers[index].status == Status.PENDING:  # first sent as an asynchronous message
            message_id = str(answers[index].id)
            scoring.score_messages([message_id])
            answers[index] = answer_for(Message.objects.get(pk=message_id))
        if submission.explain and arrival.served.scorer:
            answers[index].clues = arrival.served.scorer.clues(arrival.text)
    return answers


def accept_messages(submissions: Sequence[Submission], client_id: int | None) -> list[Answer]:
    """Store as pending, all or nothing, and wake a worker."""
    for index, submission in enumerate(submissions):
        if not submission.store:
            raise ItemRefusal(index, Refusal("A message must be stored to be scored later.", field="store"))
    answers = store_once(_arrivals(submissions), client_id)
    wake(scoring.TASK)
    return answers


def moderate_unless_waiting(submissions: Sequence[Submission], client_id: int) -> list[Answer]:
    """For repeats that have no ids: one that was sent moments ago, and waits for a reviewer, is not queued again."""
    arrivals = _arrivals(submissions)
    items = QueueItem.objects.filter(
        pk__gte=first_id_at(timezone.now() - RETRY_WINDOW),
        message__client=client_id,
        message__digest__in=[arrival.digest for arrival in arrivals],
    )
    waiting = {
        (old.scene_id, old.digest, old.author): old for old in (i.message for i in items.select_related("message"))
    }
    repeats = [waiting.get((new.served.policy.scene, new.digest, new.author)) if new.id else None for new in arrivals]
    fresh = iter(moderate_messages([new for new, old in zip(submissions, repeats, strict=True) if not old], client_id))
    return [answer_for(old) if old else next(fresh) for old in repeats]


def _arrivals(submissions: Sequence[Submission]) -> list[Arrival]:
    scenes: dict[str, ServedScene] = {}
    arrivals = []
    for index, (message_id, item) in enumerate(zip(new_ids(len(submissions)), submissions, strict=True)):
        slug = item.scene or DEFAULT_SCENE
        if slug not in scenes:
            try:
                scenes[slug] = served_scene(slug)
            except Refusal as refusal:
                raise ItemRefusal(index, refusal) from None
        text = storable(item.text)
        reference, author = stored_name(item.client_id), stored_name(item.author)
        arrivals.append(Arrival(message_id if item.store else "", scenes[slug], text, digest(text), reference, author))
    return arrivals


def stored_name(given: str | int | None) -> str:
    """A client's id for a message or an author, which many clients keep as a number."""
    return "" if given is None else storable(str(given))


def store_once(arrivals: list[Arrival], client_id: int | None) -> list[Answer]:
    """Store each arrival, unless its reference names a message that the client has already sent."""
    # Retries are rare, so on SQLite the unique index finds them. PostgreSQL would log the refused row, text and all.
    sent = {} if connection.vendor == "sqlite" else _already_sent(arrivals, client_id)
    while True:
        new, answers = _sort_out(arrivals, sent)
        try:
            if new:
                with atomic_in_turn():
                    store_messages(new, client_id)
            return answers
        except IntegrityError:
            if not (found := _already_sent(new, client_id)):
                raise
            sent |= found


def _already_sent(arrivals: list[Arrival], client_id: int | None) -> dict[str, Message]:
    if not (references := [arrival.reference for arrival in arrivals if arrival.reference]):
        return {}
    # A lookup for each. Given `IN`, PostgreSQL reads every message of a client that its statistics have not yet met.
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT (SELECT id FROM {Message._meta.db_table} WHERE client_id = %s AND reference = given.column1"
            f" AND reference > '') FROM (VALUES {', '.join(['(%s)'] * len(references))}) AS given",
            [client_id, *references],
        )
        ids = [pk for (pk,) in cursor.fetchall() if pk]
    return {message.reference: message for message in Message.objects.filter(pk__in=ids)} if ids else {}


def _sort_out(arrivals: list[Arrival], sent: dict[str, Message]) -> tuple[list[Arrival], list[Answer]]:
    known = {reference: (old.scene_id, old.digest, answer_for(old)) for reference, old in sent.items()}
    new, answers = [], []
    for index, arrival in enumerate(arrivals):
        scene = arrival.served.scene
        if arrival.id and arrival.reference in known:
            *first_sent, result = known[arrival.reference]
            if first_sent != [scene.slug, arrival.digest]:
                problem = f"{arrival.reference!r} already names a message with another text or scene, or an erased one."
                raise ItemRefusal(index, Refusal(problem, code="conflict", field="client_id"))
        else:
            reference = arrival.reference or None
            result = answer(
                arrival.id or None, scene.slug, reference, arrival.text, arrival.verdict, shadow=scene.shadow
            )
            if arrival.id:
                new.append(arrival)
                if reference:
                    known[reference] = (scene.slug, arrival.digest, result)
        answers.append(result)
    return new, answers

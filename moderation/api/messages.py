"""Sending messages and reading what became of them."""

from typing import Annotated
from uuid import UUID

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from menshen.support.errors import Refusal
from moderation.api.base import KeyView
from moderation.api.codec import Json, read_bytes, read_json, read_query
from moderation.api.schema import operation
from moderation.models import DEFAULT_SCENE, Message
from moderation.services.answers import Answer, answer_for
from moderation.services.erasure import erase_messages
from moderation.services.mail_intake import MailOptions, filter_mail
from moderation.services.messages import (
    MAX_NAME_LENGTH,
    ItemRefusal,
    Submission,
    accept_messages,
    moderate_messages,
    stored_name,
)

MAX_BATCH_ITEMS = 1000
MAIL_TYPE = "message/rfc822"
takes_mail = extend_schema(request={"application/json": Submission, MAIL_TYPE: OpenApiTypes.BINARY})


class Batch(msgspec.Struct, forbid_unknown_fields=True):
    items: Annotated[list[Submission], msgspec.Meta(max_length=MAX_BATCH_ITEMS)]


class BatchAnswer(msgspec.Struct):
    results: list[Answer]


class Erasure(msgspec.Struct, forbid_unknown_fields=True):
    author: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)] | int


class Erased(msgspec.Struct):
    erased: int


def _refuse_mail_options(request: Request) -> None:
    """Ignored, `?store=false` would store the text, and `?scene=` judge it by another scene's rules."""
    if request._request.META.get("QUERY_STRING"):  # few requests have one to parse
        for name in MailOptions.__struct_fields__:
            if name in request.query_params:
                raise Refusal(f"With JSON, `{name}` goes in the body. The query is for raw mail.", field=name)


class MailView(KeyView):
    def moderate_mail(self, request: Request, *, by_webhook: bool) -> Answer:
        options = read_query(request, MailOptions)
        self.check_scene(options.scene)
        if by_webhook and not options.store:
            raise Refusal("A message must be stored to be read later.", field="store")
        return filter_mail(read_bytes(request), options, client_id=self.grant.client_id, announce=by_webhook).answer

    def read_submission(self, request: Request) -> Submission:
        _refuse_mail_options(request)
        submission = read_json(request, Submission)
        self.check_scene(submission.scene or DEFAULT_SCENE)
        return submission


class ModerateView(MailView):
    @takes_mail
    @operation(query=MailOptions, returns=Answer)
    def post(self, request: Request) -> Json:
        """Moderate a text. It may be a raw mail. The verdict is stored before the answer."""
        if request._request.content_type == MAIL_TYPE:
            return Json(self.moderate_mail(request, by_webhook=False))
        return Json(moderate_messages([self.read_submission(request)], self.grant.client_id)[0])


class BatchView(KeyView):
    @operation(body=Batch, returns=BatchAnswer)
    def post(self, request: Request) -> Json:
        """Moderate a batch. One bad item refuses all, and the error's `field` has its index."""
        _refuse_mail_options(request)
        submissions = read_json(request, Batch).items
        try:
            self.check_scenes(submissions)
            return Json(BatchAnswer(moderate_messages(submissions, self.grant.client_id)))
        except ItemRefusal as refusal:
            refusal.field = f"items[{refusal.index}].{refusal.field}"
            raise


class MessagesView(MailView):
    @takes_mail
    @operation(query=MailOptions, returns=Answer, status=202)
    def post(self, request: Request) -> Json:
        """Send a message for later. A worker scores it; read it by its `id`, or hear of it by webhook."""
        if request._request.content_type == MAIL_TYPE:
            # Scored at once, since the body of a mail that passes must not reach the database.
            return Json(self.moderate_mail(request, by_webhook=True), status=202)
        return Json(accept_messages([self.read_submission(request)], self.grant.client_id)[0], status=202)


class OwnMessageView(KeyView):
    def message(self, message_id: str) -> Message:
        """The client's own message. Another client's is as absent as one that never was."""
        try:
            message = Message.objects.get(pk=UUID(message_id), client=self.grant.client_id)
        except ValueError, Message.DoesNotExist:
            raise Refusal("There is no such message.", code="not_found") from None
        self.check_scene(message.scene_id)
        return message


class MessageView(OwnMessageView):
    @operation(returns=Answer)
    def get(self, request: Request, message_id: str) -> Json:
        """Read a message. The answer has its verdict, its status and any decision."""
        return Json(answer_for(self.message(message_id)))

    @operation(returns=None, status=204)
    def delete(self, request: Request, message_id: str) -> Json:
        """Erase a message. Its text, author, hits and sample go, and the next training unlearns it."""
        erase_messages(Message.objects.filter(pk=self.message(message_id).pk))
        return Json(status=204)


class ErasuresView(KeyView):
    @operation(body=Erasure, returns=Erased)
    def post(self, request: Request) -> Json:
        """Erase an author. That is all of this client's messages by them, in the scenes that the key may use."""
        author = stored_name(read_json(request, Erasure).author)
        messages = Message.objects.filter(client=self.grant.client_id, author__gt="", author=author)
        return Json(Erased(erase_messages(self.in_scenes(messages))))

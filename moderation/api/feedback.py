"""What a client says of its messages, and what reviewers said of them."""

from typing import Annotated, Literal

import msgspec
from rest_framework.request import Request

from lexicon.models import Category
from lexicon.models.entries import MAX_CATEGORY_LENGTH
from menshen.support.errors import Refusal
from moderation.api.base import KeyView
from moderation.api.codec import Json, read_json, read_query
from moderation.api.messages import OwnMessageView
from moderation.api.paging import Cursor, read_page
from moderation.api.schema import operation
from moderation.engine.text import storable
from moderation.models import Decision, Scope
from moderation.services.answers import Answer, answer_for
from moderation.services.feedback import give_feedback, report_message
from moderation.services.webhooks import DecisionEvent, decision_event

CategoryCode = Annotated[str, msgspec.Meta(max_length=MAX_CATEGORY_LENGTH)]


class Feedback(msgspec.Struct, forbid_unknown_fields=True):
    label: Literal["spam", "ham"]
    category: CategoryCode = ""


class Report(msgspec.Struct, forbid_unknown_fields=True):
    reason: Annotated[str, msgspec.Meta(max_length=500, description="Shown to the reviewer.")] = ""


class DecisionPage(msgspec.Struct):
    results: list[DecisionEvent]
    next: int
    more: bool


def known_category(code: str) -> str:
    """Other clients see a sample's category in their verdicts, so it cannot be free text."""
    if code and not Category.objects.filter(code=storable(code)).exists():
        raise Refusal(f"There is no category {code!r}.", field="category")
    return code


class FeedbackView(OwnMessageView):
    @operation(body=Feedback, returns=Answer)
    def post(self, request: Request, message_id: str) -> Json:
        """Give feedback. It queues the message; with the `trusted` scope it is a decision, and makes a sample."""
        feedback = read_json(request, Feedback)
        category = known_category(feedback.category) if feedback.label == "spam" else ""
        give_feedback(self.message(message_id), feedback.label, category, trusted=Scope.TRUSTED in self.grant.scopes)
        return Json(answer_for(self.message(message_id)))


class ReportsView(OwnMessageView):
    @operation(body=Report, returns=Answer)
    def post(self, request: Request, message_id: str) -> Json:
        """Pass on a user's report. It queues the message, whose outcome stands until a reviewer decides."""
        report_message(self.message(message_id), storable(read_json(request, Report).reason))
        return Json(answer_for(self.message(message_id)))


class DecisionsView(KeyView):
    @operation(query=Cursor, returns=DecisionPage)
    def get(self, request: Request) -> Json:
        """Poll for decisions. They come oldest first; keep `next`, and send it as `after`."""
        own = Decision.objects.filter(client=self.grant.client_id).select_related("message").defer("message__text")
        decisions, cursor, more = read_page(self.in_scenes(own, "message__scene"), read_query(request, Cursor))
        return Json(DecisionPage([decision_event(decision) for decision in decisions], cursor, more))

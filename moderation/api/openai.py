"""OpenAI's moderation endpoint, so that its clients can switch by changing one URL."""

from typing import Annotated, Literal

import msgspec
from rest_framework.request import Request

from menshen.support.errors import Refusal
from moderation.api.base import KeyView
from moderation.api.codec import Json, read_json
from moderation.api.messages import MAX_BATCH_ITEMS
from moderation.api.schema import operation
from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.models.messages import new_ids
from moderation.services.answers import Answer
from moderation.services.messages import Name, Submission, moderate_messages, moderate_unless_waiting
from moderation.services.scenes import served_scene

CATEGORIES = (
    *("harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent"),
    *("self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors"),
    *("violence", "violence/graphic"),
    "spam",  # ours: OpenAI has no category for adverts
)
OPENAI_NAMES = {name: name for name in CATEGORIES} | {"abuse": "harassment", "adult": "sexual"}
OPENAI_NAMES |= dict.fromkeys(("fraud", "gambling", "tobacco", "contraband"), "illicit")
Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_LENGTH)]


class InputPart(msgspec.Struct):
    type: Literal["text", "image_url"]
    text: Text | None = None


class ModerationRequest(msgspec.Struct):
    input: Text | Annotated[list[Text | InputPart], msgspec.Meta(max_length=MAX_BATCH_ITEMS)]
    model: Annotated[str | None, msgspec.Meta(description="Any name; it is ignored.")] = None
    scene: Name | None = None
    author: Name | None = None
    store: bool = True


class Moderation(msgspec.Struct):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[str]]
    verdict: Answer


class ModerationResponse(msgspec.Struct):
    id: str
    model: str
    results: list[Moderation]


class ModerationsView(KeyView):
    @operation(body=ModerationRequest, returns=ModerationResponse)
    def post(self, request: Request) -> Json:
        """Moderate as OpenAI does. Each string gets a result; a list of parts is one text. Images are refused."""
        body = read_json(request, ModerationRequest)
        scene = body.scene or self.home_scene
        self.check_scene(scene)
        flag_review = served_scene(scene).scene.flag_review
        submissions = [Submission(text, scene, author=body.author, store=body.store) for text in _texts(body.input)]
        # The SDK retries with no id of its own, but says that it is retrying.
        is_retry = request.headers.get("X-Stainless-Retry-Count", "0") != "0"
        moderate = moderate_unless_waiting if is_retry else moderate_messages
        results = [_result(verdict, flag_review) for verdict in moderate(submissions, self.grant.client_id)]
        return Json(ModerationResponse(f"modr-{new_ids(1)[0]}", "menshen", results))


def is_flagged(verdict: Answer, flag_review: bool) -> bool:
    return verdict.action == "block" or (verdict.action == "review" and flag_review)


def _texts(given: str | list[str | InputPart]) -> list[str]:
    if isinstance(given, str):
        return [given]
    parts = [item for item in given if isinstance(item, InputPart)]
    if any(part.type != "text" for part in parts):
        raise Refusal("Menshen moderates text, not images.", field="input")
    if any(part.text is None for part in parts):
        raise Refusal("A text part needs its `text`.", field="input")
    texts = [item if isinstance(item, str) else str(item.text) for item in given]
    if not parts:
        return texts
    if len(joined := "\n".join(texts)) > MAX_TEXT_LENGTH:
        raise Refusal(
            f"The parts together are longer than {MAX_TEXT_LENGTH:,} characters.", code="too_long", field="input"
        )
    return [joined]


def _result(verdict: Answer, flag_review: bool) -> Moderation:
    flagged = is_flagged(verdict, flag_review)
    masked_only = {hit.category for hit in verdict.hits if hit.action == "mask"}
    masked_only -= {hit.category for hit in verdict.hits if hit.action in ("review", "block")}
    named = {OPENAI_NAMES.get(category, "spam") for category in set(verdict.categories) - masked_only} or {"spam"}
    scores = dict.fromkeys(CATEGORIES, 0.0)
    if verdict.decided_by == "reviewer":
        scores |= dict.fromkeys(named, float(flagged))
    elif verdict.decided_by != "shadow":
        scores |= dict.fromkeys({*named, "spam"}, verdict.score or 0.0)
        scores |= {
            OPENAI_NAMES.get(hit.category, "spam"): 1.0 for hit in verdict.hits if hit.action in ("review", "block")
        }
    categories = {name: flagged and name in named for name in CATEGORIES}
    return Moderation(flagged, categories, scores, {name: ["text"] for name in CATEGORIES}, verdict)

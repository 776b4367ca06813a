"""Dify's moderation extension."""

from typing import Annotated, Any, Literal

import msgspec
from rest_framework.request import Request

from menshen.support.errors import Refusal
from moderation.api.base import KeyView
from moderation.api.codec import Json, read_json, read_query
from moderation.api.messages import MAX_BATCH_ITEMS
from moderation.api.openai import Text, is_flagged
from moderation.api.schema import operation
from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.text import storable
from moderation.engine.verdict import mask
from moderation.services.messages import Name, Submission, moderate_unless_waiting
from moderation.services.scenes import served_scene


class DifyParams(msgspec.Struct):
    inputs: Annotated[dict[str, Any], msgspec.Meta(max_length=MAX_BATCH_ITEMS - 1)] | None = None
    query: Text | None = None
    text: Text = ""


class DifyRequest(msgspec.Struct):
    point: Literal["ping", "app.moderation.input", "app.moderation.output"]
    params: DifyParams | None = None


class DifyOptions(msgspec.Struct, forbid_unknown_fields=True):
    scene: Name = ""
    reply: Annotated[str, msgspec.Meta(max_length=500, description="What Dify says in the place of flagged text.")] = (
        "内容不符合使用规范。 This content is not allowed."
    )


class DifyResponse(msgspec.Struct, omit_defaults=True):
    result: str | None = None
    flagged: bool | None = None
    action: Literal["direct_output", "overridden"] | None = None
    preset_response: str | None = None
    inputs: dict[str, Any] | None = None
    query: str | None = None
    text: str | None = None


class DifyView(KeyView):
    @operation(body=DifyRequest, query=DifyOptions, returns=DifyResponse)
    def post(self, request: Request) -> Json:
        """Moderate for Dify. Flagged text is replaced by `reply`, and `mask` words are starred out."""
        body, options = read_json(request, DifyRequest), read_query(request, DifyOptions)
        scene = options.scene or self.home_scene
        self.check_scene(scene)
        flag_review = served_scene(scene).scene.flag_review
        if body.point == "ping":
            return Json(DifyResponse(result="pong"))

        params, is_input = body.params or DifyParams(), body.point == "app.moderation.input"
        fields = {"inputs": params.inputs or {}, "query": params.query or ""} if is_input else {"text": params.text}
        texts = list(dict.fromkeys(filter(None, _strings(fields))))
        if len(texts) > MAX_BATCH_ITEMS or any(len(text) > MAX_TEXT_LENGTH for text in texts):
            problem = f"The limits are {MAX_BATCH_ITEMS:,} texts of {MAX_TEXT_LENGTH:,} characters."
            raise Refusal(problem, code="too_long", field="params.inputs")
        # Dify sends a streamed answer again every 100 characters, which would flood the queue if it were stored.
        verdicts = moderate_unless_waiting(
            [Submission(text, scene, store=is_input) for text in texts], self.grant.client_id
        )
        if any(is_flagged(verdict, flag_review) for verdict in verdicts):
            return Json(DifyResponse(flagged=True, action="direct_output", preset_response=options.reply))
        masked = {
            text: mask(
                storable(text), [hit for hit in verdict.hits if hit.action == "mask" and verdict.decided_by != "shadow"]
            )
            for text, verdict in zip(texts, verdicts, strict=True)
        }
        if all(storable(text) == starred for text, starred in masked.items()):
            return Json(DifyResponse(flagged=False, action="direct_output"))
        return Json(DifyResponse(flagged=True, action="overridden", **_replaced(fields, masked)))


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for inner in (value.values() if isinstance(value, dict) else value) for text in _strings(inner)]
    return [value] if isinstance(value, str) else []


def _replaced(value: Any, masked: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {storable(name): _replaced(inner, masked) for name, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(inner, masked) for inner in value]
    return masked.get(value, value) if isinstance(value, str) else value

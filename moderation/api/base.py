"""What every API view shares: the key, its scope, its scenes and its rate limit."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.views import APIView

from menshen.support.errors import Refusal
from moderation.api.codec import Json
from moderation.models import DEFAULT_SCENE, Scope
from moderation.services.keys import Grant, find_grant, seconds_until_allowed
from moderation.services.messages import ItemRefusal, Submission


class KeyView(APIView):
    scope: str = Scope.MODERATE
    grant: Grant
    default_response_headers: dict[str, str] = {}

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if response.status_code == 405:
            response["Allow"] = ", ".join(self.allowed_methods)
        return response

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return Json(status=204)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # There is one format and one way to sign in, so DRF's negotiation would be time spent on no choice.
        self.grant = _authenticate(request.META.get("HTTP_AUTHORIZATION", ""))
        if self.scope not in self.grant.scopes:
            raise Refusal(f"This key does not have the `{self.scope}` scope.", code="forbidden")
        if wait := seconds_until_allowed(self.grant):
            raise Throttled(wait)

    def check_scene(self, scene: str) -> None:
        if self.grant.scenes and scene not in self.grant.scenes:
            allowed = ", ".join(self.grant.scenes)
            raise Refusal(f"This key may use only these scenes: {allowed}.", code="forbidden", field="scene")

    @property
    def home_scene(self) -> str:
        """For clients that cannot name a scene: `default`, or else the first one that the key may use."""
        return DEFAULT_SCENE if DEFAULT_SCENE in (self.grant.scenes or [DEFAULT_SCENE]) else self.grant.scenes[0]

    def in_scenes[Row: Model](self, rows: QuerySet[Row], field: str = "scene") -> QuerySet[Row]:
        return rows.filter(**{f"{field}__in": self.grant.scenes}) if self.grant.scenes else rows

    def check_scenes(self, submissions: Sequence[Submission]) -> None:
        for index, submission in enumerate(submissions if self.grant.scenes else ()):
            try:
                self.check_scene(submission.scene or DEFAULT_SCENE)
            except Refusal as refusal:
                raise ItemRefusal(index, refusal) from None


def _authenticate(header: str) -> Grant:
    scheme, _, secret = header.strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Refusal("Send an API key in the header Authorization: Bearer KEY.", code="unauthorized")
    if grant := find_grant(secret.strip()):
        return grant
    raise Refusal("This API key is wrong or was revoked.", code="unauthorized")

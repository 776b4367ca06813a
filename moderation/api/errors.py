"""One error shape for every route."""

import logging
from typing import Any

import msgspec
from django.core.exceptions import SuspiciousOperation
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from rest_framework.exceptions import APIException, MethodNotAllowed, Throttled

from menshen.support.database import DATABASE_ERRORS
from menshen.support.errors import Refusal
from moderation.api.codec import Json
from moderation.engine.text import storable

logger = logging.getLogger(__name__)
STATUS_BY_CODE = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "rate_limited": 429,
    "internal": 500,
    "unavailable": 503,
}


class Problem(msgspec.Struct):
    """`code` is stable; `message` is for people; `field` is a path such as `items[3].text`.

    `type` and `param` say the same in the words that OpenAI clients read.
    """

    code: str
    message: str
    field: str | None
    type: str
    param: str | None


class Failure(msgspec.Struct):
    error: Problem


def error_response(error: Exception, context: Any = None) -> HttpResponse:
    refusal = _as_refusal(error)
    status = STATUS_BY_CODE.get(refusal.code, 400)
    field = refusal.field and storable(refusal.field)
    kind = "invalid_request_error" if status < 500 else "server_error"
    body = Failure(Problem(refusal.code, storable(str(refusal)), field, type=kind, param=field))
    response = Json(body, status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if isinstance(error, Throttled):
        response["Retry-After"] = str(error.wait)  # type: ignore[attr-defined]
    return response


def no_such_route(request: HttpRequest) -> HttpResponse:
    return error_response(Refusal("There is no such route. Routes have no trailing slash.", code="not_found"))


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Http404):
        return Refusal("There is no such item.", code="not_found")
    if isinstance(error, Throttled):
        return Refusal("This key is over its rate limit. Wait as Retry-After says.", code="rate_limited")
    if isinstance(error, MethodNotAllowed):
        return Refusal("This route does not take that method.", code="method_not_allowed")
    if isinstance(error, APIException | SuspiciousOperation):
        return Refusal(str(error))
    if isinstance(error, DATABASE_ERRORS):
        logger.error("The database failed: %s", error)
        connection.close()
        return Refusal("The database cannot be used now. Try again, with the same `client_id`.", code="unavailable")
    logger.error("A request failed.", exc_info=error)
    return Refusal("The server failed. Its log has the cause.", code="internal")

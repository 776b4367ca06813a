"""Request bodies in, response bodies out. msgspec validates and writes several times faster than serializers."""

import json
import re
from typing import Any

import msgspec
from django.http import HttpResponse
from rest_framework.request import Request

from menshen.support.errors import Refusal

MAX_BODY_BYTES = 32 * 2**20
MAX_NESTING = 32
MAX_VALUES = 50_000
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_CONTAINERS = (dict, list)
_encode = msgspec.json.Encoder().encode


class Json(HttpResponse):
    """An answer in the API's one format. DRF's `Response` would cost a twentieth of a request."""

    def __init__(self, data: Any = None, status: int = 200) -> None:
        super().__init__(b"" if data is None else _encode(data), "application/json", status, charset="utf-8")


def read_bytes(request: Request) -> bytes:
    meta = request._request.META
    declared = meta.get("CONTENT_LENGTH") or ""
    if not declared.isdecimal():  # a chunked body, which Django would read as empty
        body = meta["wsgi.input"].read(MAX_BODY_BYTES + 1) if "HTTP_TRANSFER_ENCODING" in meta else b""
    else:
        body = request._request.read() if int(declared) <= MAX_BODY_BYTES else None
    if body is None or len(body) > MAX_BODY_BYTES:
        raise Refusal(f"The body is larger than {MAX_BODY_BYTES // 2**20} MiB.", code="too_large")
    return body


def read_json[T](request: Request, shape: type[T]) -> T:
    if request._request.content_type != "application/json":
        raise Refusal("Send the header Content-Type: application/json.", code="unsupported_media_type")
    body = read_bytes(request)
    if len(body) > MAX_VALUES and _holds_too_many_values(body):
        raise Refusal(f"The JSON holds over {MAX_VALUES:,} values. A batch takes 1,000 items.", code="too_long")
    try:
        # The standard parser, because msgspec's refuses the lone surrogates that JavaScript clients can send.
        value = json.loads(body)
        too_deep = _nests_deeper(value, MAX_NESTING)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise Refusal(f"The body is not valid UTF-8 JSON: {error}.", code="malformed_json") from None
    if too_deep:
        raise Refusal(f"The JSON is nested deeper than {MAX_NESTING} levels.", code="too_deep")
    return _convert(value, shape, strict=True)


def read_query[T](request: Request, shape: type[T]) -> T:
    return _convert(request.query_params.dict(), shape, strict=False)


def _holds_too_many_values(body: bytes) -> bool:
    """Found without parsing, which takes seconds and gigabytes for a body full of tiny values."""
    structure, strings = _STRING.subn(b"", body, MAX_VALUES)
    return strings == MAX_VALUES or structure.count(b",") >= MAX_VALUES


def _nests_deeper(value: Any, levels: int) -> bool:
    layer = [value] if type(value) in _CONTAINERS else []
    for _ in range(levels):
        layer = [
            child
            for node in layer
            for child in (node.values() if isinstance(node, dict) else node)
            if type(child) in _CONTAINERS
        ]
        if not layer:
            return False
    return True


def _convert[T](value: Any, shape: type[T], *, strict: bool) -> T:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except UnicodeEncodeError:
        raise Refusal("A field's name or a fixed value holds a lone surrogate.") from None
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        named = re.search("field `(.*)`", problem, re.DOTALL)
        field = f"{path.rstrip('`')}.{named[1] if named else ''}".strip(".")
        code = "too_long" if "of length <=" in problem else "invalid"
        raise Refusal(f"{problem[:200]}.", code=code, field=field[:200] or None) from None

"""Teaches drf-spectacular the msgspec types that the views read and write, so the OpenAPI file cannot drift."""

from collections.abc import Callable
from typing import Any, cast

import msgspec
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, OpenApiRequest, OpenApiResponse, extend_schema

from moderation.api.base import KeyView
from moderation.api.errors import Failure

REFERENCE = "#/components/schemas/{name}"


class StructExtension(OpenApiSerializerExtension):
    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return _class_of(self.target).__name__

    def get_identity(self, auto_schema: AutoSchema, direction: str) -> str:
        return self.get_name(auto_schema, direction)

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        _, components = msgspec.json.schema_components([_class_of(self.target)], ref_template=REFERENCE)
        own = components.pop(self.get_name(auto_schema, direction))
        for name, schema in components.items():
            auto_schema.registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name))
        return own


class StructSchema(AutoSchema):
    def is_excluded(self) -> bool:
        return not isinstance(self.view, KeyView)

    def get_operation_id(self) -> str:
        return self.get_summary().lower().replace(" ", "_").replace("'", "")  # type: ignore[union-attr]

    def get_summary(self) -> str | None:
        return getattr(self.view, self.method.lower()).__doc__.partition(".")[0]

    def get_description(self) -> str:  # type: ignore[override]
        return f"{super().get_description()}\n\nNeeds the `{cast(KeyView, self.view).scope}` scope."

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]


def operation[Method: Callable[..., Any]](
    *, body: type | None = None, query: type[msgspec.Struct] | None = None, returns: type | None, status: int = 200
) -> Callable[[Method], Method]:
    """Describe a view's method. The first sentence of its docstring is the summary."""
    fields = msgspec.json.schema(query)["$defs"][query.__name__]["properties"] if query else {}
    refusal = OpenApiResponse(Failure, "Nothing was changed.")
    outage = OpenApiResponse(Failure, "The database cannot be used. Try again.")
    return extend_schema(
        request=body and OpenApiRequest(body),
        parameters=[
            OpenApiParameter(name, schema, description=schema.get("description", "")) for name, schema in fields.items()
        ],
        responses={status: OpenApiResponse(returns, "Done."), "4XX": refusal, 503: outage},
    )


def _class_of(target: Any) -> type:
    return target if isinstance(target, type) else type(target)

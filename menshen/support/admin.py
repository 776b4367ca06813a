from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from unfold.admin import ModelAdmin


class ReadOnlyAdmin(ModelAdmin):
    """For records that only services write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def viewable(model_admin: ModelAdmin, request: HttpRequest, object_id: str) -> Any:
    """The object of an admin URL, for someone who may see it."""
    if not model_admin.has_view_or_change_permission(request):
        raise PermissionDenied
    if (found := model_admin.get_object(request, object_id)) is None:
        raise Http404
    return found

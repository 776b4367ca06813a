"""Pages that look like the admin site and are guarded like it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.functional import Promise

View = Callable[..., HttpResponse]


def needs(*permissions: str) -> Callable[[View], View]:
    """Send strangers to the sign-in page, and refuse staff who lack any of `permissions`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            if not signed_in(request).has_perms(permissions):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return admin.site.admin_view(guarded)

    return decorate


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def render_page(request: HttpRequest, template: str, title: str | Promise, **context: Any) -> TemplateResponse:
    return TemplateResponse(request, template, {**admin.site.each_context(request), "title": title, **context})


def paginate(request: HttpRequest, rows: Any, size: int = 100) -> Page:
    """The page that `?page=` names, for the `pages.html` template."""
    return Paginator(rows, size).get_page(request.GET.get("page"))

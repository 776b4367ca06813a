from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import get_resolver
from django.utils import translation

from moderation.api.health import healthz

API_PREFIXES = ("/api/v1/", "/v1/")
Handler = Callable[[HttpRequest], HttpResponse]


def api_shortcut(get_response: Handler) -> Handler:
    """Middleware that hands API requests straight to their views: they have no session, language or CSRF token."""
    routes = get_resolver("moderation.api.urls")

    def handle(request: HttpRequest) -> HttpResponse:
        if request.path_info == "/healthz":  # a probe knows no host name
            return healthz(request)
        if not request.path_info.startswith(API_PREFIXES):
            return get_response(request)
        translation.deactivate()  # this thread may have served a page last
        request.resolver_match = match = routes.resolve(request.path_info)
        response = match.func(request, **match.kwargs)
        if response.status_code != 204:
            response["Content-Length"] = len(response.content)
        return response

    return handle

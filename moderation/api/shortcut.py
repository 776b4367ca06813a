from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import get_resolver
from rest_framework.response import Response

Handler = Callable[[HttpRequest], HttpResponse]


def api_shortcut(get_response: Handler) -> Handler:
    """Middleware that hands API requests straight to their views: they have no session, language or CSRF token."""
    routes = get_resolver("moderation.api.urls")

    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(("/api/v1/", "/v1/")):
            return get_response(request)
        request.resolver_match = match = routes.resolve(request.path_info)
        response = match.func(request, **match.kwargs)
        if isinstance(response, Response):
            response.render()
        if response.status_code != 204:
            response["Content-Length"] = len(response.content)
        return response

    return handle

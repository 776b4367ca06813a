import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import get_resolver
from django.utils import translation

from moderation.api.errors import error_response
from moderation.api.probes import PROBES
from moderation.services import counters

API_PREFIXES = ("/api/v1/", "/v1/")
Handler = Callable[[HttpRequest], HttpResponse]


def api_shortcut(get_response: Handler) -> Handler:
    """Middleware that hands API requests straight to their views: they have no session, language or CSRF token."""
    routes = get_resolver("moderation.api.urls")

    def handle(request: HttpRequest) -> HttpResponse:
        if probe := PROBES.get(request.path_info):
            try:
                return probe(request)
            except Exception as error:
                return error_response(error)
        if not request.path_info.startswith(API_PREFIXES):
            return get_response(request)

        started = time.perf_counter()
        translation.deactivate()  # this thread may have served a page last
        request.resolver_match = match = routes.resolve(request.path_info)
        response = match.func(request, **match.kwargs)
        if response.status_code != 204:
            response["Content-Length"] = len(response.content)
        route = match.url_name or match.route
        counters.request_seconds.labels(route).observe(time.perf_counter() - started)
        counters.responses.labels(route, response.status_code).inc()
        return response

    return handle

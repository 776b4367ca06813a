"""What Django's own security middleware leaves to the project."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


class RedirectOnlyKnownHttp:
    """Keeps the redirect to HTTPS to requests that the proxy marks as plain.

    One with no mark comes from this machine, or through a proxy that sets none and would loop on a redirect.
    It passes for secure until `SecurityMiddleware` has seen it.
    """

    def __init__(self, get_response: Handler) -> None:
        if not (settings.SECURE_SSL_REDIRECT and settings.SECURE_PROXY_SSL_HEADER):
            raise MiddlewareNotUsed
        self._get_response = get_response
        self._header, self._secure = settings.SECURE_PROXY_SSL_HEADER

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if self._header not in request.META:
            request.META[self._header] = f"{self._secure},assumed"  # Django reads up to the comma
        return self._get_response(request)

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        if request.META[self._header].endswith(",assumed"):
            del request.META[self._header]  # the CSRF check needs the true scheme

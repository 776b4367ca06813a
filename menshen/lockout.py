"""Wrong passwords lock an account, but not for a browser that has signed in to it before.

Axes counts by account and address. Addresses say little, since behind a proxy everyone has the same one and a guesser
can have many. So all strangers count as one made-up address, and each known browser as one of its own.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address
from typing import Any

from axes.backends import AxesStandaloneBackend
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

COOKIE = "known_browser"
REMEMBERED_FOR = timedelta(days=365)
STRANGERS = "::"


class LockoutBackend(AxesStandaloneBackend):
    """Refuses a locked account. A call without a request comes from code, not from someone who guesses."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if request is not None:
            super().authenticate(request, **credentials)


def sign_in(request: HttpRequest) -> HttpResponse:
    """The admin's sign-in page, which also marks the browser as known."""
    response = admin.site.login(request)
    if request.method == "POST" and response.status_code == 302 and isinstance(user := request.user, User):
        response.set_signed_cookie(
            COOKIE,
            f"{IPv6Address(secrets.randbits(128))}_{user.get_session_auth_hash()}",
            salt=user.username,
            max_age=REMEMBERED_FOR,
            path=request.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Strict",
        )
    return response


def browser_address(request: HttpRequest) -> str:
    """A mark holds for one account, and until its password changes."""
    name = request.POST.get("username", "")
    mark = request.get_signed_cookie(COOKIE, default="", salt=name, max_age=REMEMBERED_FOR) or ""
    address, _, password_hash = mark.partition("_")
    user = User.objects.filter(username=name).first() if mark else None
    return address if user and user.get_session_auth_hash() == password_hash else STRANGERS

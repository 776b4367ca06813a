import sys

from django.db import DataError, InterfaceError, InternalError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request, whose session and user are in the database."""
    match sys.exception():
        case OperationalError() | InterfaceError() | InternalError():  # the last when the database is read-only
            status = 503
        case DataError():  # such as a NUL in a search, which PostgreSQL refuses
            status = 400
        case _:
            status = 500
    return HttpResponse(render_to_string(f"{status}.html"), status=status)

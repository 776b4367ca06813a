from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from menshen.navigation import sidebar
from menshen.support.pages import needs


@needs()
def home(request: HttpRequest) -> HttpResponse:
    """Go to the first page that this person may see."""
    if not (sections := sidebar(request)):
        raise PermissionDenied
    return redirect(sections[0]["items"][0]["link"])

"""The review queue."""

from typing import Literal
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from menshen.support.errors import Refusal
from menshen.support.highlight import highlight
from menshen.support.pages import needs, render_page, signed_in
from moderation.models import Message, QueueItem
from moderation.services import decisions

CHOICES: dict[str, Literal["pass", "block"]] = {"pass": "pass", "block": "block"}


@needs("moderation.add_decision")
def queue(request: HttpRequest) -> HttpResponse:
    item = QueueItem.objects.select_related("message").order_by("-risk", "queued_at").first()
    verdict = item.message.verdict if item else None
    text = (
        highlight(item.message.text, [(hit.start, hit.end, "hit") for hit in verdict.hits]) if item and verdict else ""
    )
    context = {"item": item, "verdict": verdict, "text": text, "waiting": QueueItem.objects.count()}
    return render_page(request, "queue/page.html", _("Review queue"), **context)


@needs("moderation.add_decision")
@require_POST
def decide(request: HttpRequest, message_id: UUID) -> HttpResponse:
    get_object_or_404(Message, pk=message_id)
    if not (action := CHOICES.get(request.POST.get("action", ""))):
        return HttpResponseBadRequest("The action must be pass or block.")
    try:
        category = request.POST.get("category", "")
        decisions.decide(message_id, action, category=category, reviewer=signed_in(request), only_if_waiting=True)
    except Refusal as refusal:
        messages.warning(request, str(refusal))
    return redirect("queue")


urlpatterns = [
    path("", queue, name="queue"),
    path("<uuid:message_id>/decide", decide, name="decide"),
]

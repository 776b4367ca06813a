"""The candidates page."""

from typing import Annotated, Any, Literal

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from lexicon.models import Candidate, EntryAction
from lexicon.services.candidates import Amendment, approve_candidates, reject_candidates, reopen_candidates
from lexicon.services.entries import category_names
from menshen.support.errors import Refusal
from menshen.support.pages import needs, paginate, render_page, signed_in
from moderation.models import Run
from moderation.services.examples import examples_of
from moderation.services.runs import request_run

LIKELY = 0.5
VIEWS: dict[str, tuple[Any, dict[str, Any]]] = {
    "likely": (_("P > 0.5"), {"state": Candidate.State.PENDING, "probability__gt": LIKELY}),
    "pending": (_("All pending"), {"state": Candidate.State.PENDING}),
    "approved": (_("Approved"), {"state": Candidate.State.APPROVED}),
    "rejected": (_("Rejected"), {"state": Candidate.State.REJECTED}),
}
REASONS = {
    "sounds_like": _("Sounds like the listed word {}"),
    "looks_like": _("Is written almost like the listed word {}"),
    "stands_for": _("Stands where the listed word {} usually does"),
    "spam_share": _("Spam among its hits: {}%"),
    "beside_listed": _("Spam in which a listed word comes with it: {}%"),
    "shares_characters": _("Shares characters with the listed word {}"),
    "new_word": _("Is in no dictionary, yet stands as a word in {} samples"),
    "growing": _("Is {} times as common in recent spam"),
}


class Choice(msgspec.Struct):
    decision: Literal["approve", "reject", "reopen"]
    candidates: dict[Annotated[int, msgspec.Meta(ge=0, lt=2**62)], Amendment]


@needs("lexicon.view_candidate")
def candidates(request: HttpRequest) -> HttpResponse:
    view = request.GET.get("show", "") if request.GET.get("show") in VIEWS else "likely"
    found = Candidate.objects.filter(**VIEWS[view][1]).select_related("reviewer", "proposed_by")
    page = paginate(request, found.order_by("-decided_at", "-probability", "pk"), 50)
    rows = [
        (candidate, [REASONS[code].format(value) for code, value in candidate.reasons if code in REASONS], examples)
        for candidate, examples in zip(page, examples_of(page), strict=True)
    ]
    return render_page(
        request,
        "lexicon/candidates.html",
        _("Candidates"),
        view=view,
        views=[(name, label, Candidate.objects.filter(**rule).count()) for name, (label, rule) in VIEWS.items()],
        page=page,
        rows=rows,
        categories=category_names(),
        actions=EntryAction.choices,
        run=Run.objects.filter(kind=Run.Kind.MINING).first(),
    )


@needs("lexicon.change_candidate")
@require_POST
def decide(request: HttpRequest) -> HttpResponse:
    try:
        choice = msgspec.json.decode(request.body, type=Choice)
        if choice.decision == "approve":
            count, done = len(approve_candidates(choice.candidates, reviewer=signed_in(request))), _("Approved")
        elif choice.decision == "reject":
            count, done = reject_candidates(list(choice.candidates), reviewer=signed_in(request)), _("Rejected")
        else:
            count, done = reopen_candidates(list(choice.candidates)), _("Pending")
    except (msgspec.DecodeError, UnicodeDecodeError, Refusal) as error:
        return JsonResponse({"message": str(error)}, status=400)
    message = f"{done}: {count}."
    if others := len(choice.candidates) - count:
        message += " " + _("Already decided by someone else, or withdrawn: %(count)s.") % {"count": others}
    return JsonResponse({"message": message})


@needs("lexicon.change_candidate")
@require_POST
def mine_now(request: HttpRequest) -> HttpResponse:
    request_run(Run.Kind.MINING, None, user=signed_in(request))
    messages.success(request, _("Mining was requested. This page reloads when it is done."))
    return redirect("candidates")

"""What the page's script asks for. Each move is answered with the next item, so a key press is one request."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from lexicon.models.entries import MAX_CATEGORY_LENGTH
from lexicon.services import candidates
from lexicon.services.entries import category_names
from menshen.support.errors import Refusal
from menshen.support.pages import View, needs, signed_in
from moderation.engine.waves.screens import MAX_MEMBERS
from moderation.services import claims, steps
from moderation.services.decisions import Outcome
from moderation.views.queue.card import render_card
from moderation.views.queue.page import PERMISSION

MAX_SKIPPED = 1000  # the script keeps no more
Code = Annotated[str, msgspec.Meta(max_length=MAX_CATEGORY_LENGTH, pattern=r"^[^\x00]*$")]


class Seat(msgspec.Struct):
    seat: UUID


class Holding(Seat):
    item: UUID


class Move(Seat, kw_only=True):
    scene: Code = ""
    only_category: Code = ""
    skipped: Annotated[list[UUID], msgspec.Meta(max_length=MAX_SKIPPED)] = []


class Choice(Move, kw_only=True):
    item: UUID
    members: Annotated[list[UUID], msgspec.Meta(max_length=MAX_MEMBERS)] = []
    action: Outcome
    category: Code = ""


class Undo(Move, kw_only=True):
    step: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Proposal(msgspec.Struct):
    item: UUID
    kind: Literal["word", "allow"]
    word: str
    category: Code = ""


def takes[Body](body_type: type[Body]) -> Callable[[Callable[[Body, User], dict[str, Any]]], View]:
    """Make a guarded JSON view of a function of the request's body and the reviewer."""

    def decorate(act: Callable[[Body, User], dict[str, Any]]) -> View:
        @wraps(act)
        def view(request: HttpRequest) -> HttpResponse:
            try:
                return JsonResponse(act(msgspec.json.decode(request.body, type=body_type), signed_in(request)))
            except (msgspec.DecodeError, UnicodeDecodeError, Refusal) as error:
                return JsonResponse({"warning": str(error)}, status=400)

        return needs(PERMISSION)(require_POST(view))

    return decorate


@takes(Move)
def take_next(move: Move, reviewer: User) -> dict[str, Any]:
    return _next(move, reviewer)


@takes(Choice)
def decide(choice: Choice, reviewer: User) -> dict[str, Any]:
    try:
        count = steps.decide_step(
            choice.seat, choice.item, choice.members, choice.action, category=choice.category, reviewer=reviewer
        )
    except Refusal as refusal:
        return _next(choice, reviewer) | {"warning": str(refusal)}
    if choice.action == "pass":
        notice = _("Passed: %(count)s.")
    else:
        notice = _("Blocked as %(category)s: %(count)s.") if choice.category else _("Blocked: %(count)s.")
    notice %= {"count": count, "category": category_names().get(choice.category, choice.category)}
    if (left := 1 + len(choice.members) - count) > 0:
        notice += " " + _("Left undecided: %(count)s.") % {"count": left}
    return _next(choice, reviewer) | {"notice": notice}


@takes(Undo)
def undo(move: Undo, reviewer: User) -> dict[str, Any]:
    if restored := steps.undo_step(move.step, reviewer=reviewer):
        notice = _("Undone, and back in the queue: %(count)s.") % {"count": len(restored)}
        return _next(move, reviewer, restored[0]) | {"notice": notice}
    return _next(move, reviewer) | {"warning": _("That step is already undone, too old, or was changed since.")}


@takes(Holding)
def renew(holding: Holding, reviewer: User) -> dict[str, Any]:
    return {"held": claims.renew(holding.seat, holding.item)}


@takes(Seat)
def leave(body: Seat, reviewer: User) -> dict[str, Any]:
    claims.release(body.seat)
    return {}


@takes(Proposal)
def propose(proposal: Proposal, reviewer: User) -> dict[str, Any]:
    word = proposal.word.strip()
    category = proposal.category if proposal.category in category_names() else ""
    candidates.propose(proposal.kind, word, category=category, message_id=proposal.item.hex, author=reviewer)
    return {"notice": _("Proposed, and waiting for approval: %(word)s") % {"word": word}}


def _next(move: Move, reviewer: User, preferred: UUID | None = None) -> dict[str, Any]:
    wish = claims.Wish(move.scene, move.only_category, move.skipped)
    claim = claims.claim_next(move.seat, wish, preferred=preferred)
    return {
        "card": render_card(claim, category_names()) if claim else "",
        "waiting": claims.waiting(wish).count(),
        "step": steps.last_step(reviewer),
    }

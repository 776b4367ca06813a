"""Changes to the lexicon, in words."""

from typing import NamedTuple

import msgspec
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from lexicon.engine.snapshot import Difference, Listing
from lexicon.models import Change, Entry, EntryAction
from lexicon.services.imports import FIELDS
from menshen.support.pages import paginate, render_page

LABELS = {field.name: field.verbose_name for field in Entry._meta.concrete_fields}


class Described(NamedTuple):
    word: str
    event: str
    fields: list[tuple[str, str, str]]  # name, before, after


def describe(difference: Difference) -> Described:
    word, before, after = difference
    if not isinstance(before, Listing) and not isinstance(after, Listing):
        return Described(word, _("Allowed") if after else _("No longer allowed"), [])
    usual = Listing(word, "", "")
    old, new = (side if isinstance(side, Listing) else usual for side in (before, after))
    fields = [
        (str(LABELS[name]), _show(old, name) if before else "", _show(new, name) if after else "")
        for name in FIELDS
        if getattr(old, name) != getattr(new, name)
    ]
    return Described(word, _("Changed") if before and after else _("Added") if after else _("Deleted"), fields)


def describe_recorded(change: Change) -> Described:
    return describe(Difference(change.word, _side(change.before), _side(change.after)))


def history_page(request: HttpRequest, word: str) -> HttpResponse:
    changes = Change.objects.filter(word=word).select_related("version__author").defer("version__data").order_by("-pk")
    page = paginate(request, changes)
    rows = [(change.version, describe_recorded(change)) for change in page]
    return render_page(request, "lexicon/history.html", _("History of %(word)s") % {"word": word}, page=page, rows=rows)


def _side(stored: object) -> Listing | str | None:
    return msgspec.convert(stored, Listing | str | None)


def _show(entry: Listing, name: str) -> str:
    value = getattr(entry, name)
    if name == "action":
        return str(EntryAction(value).label)
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return (value if isinstance(value, str) else " | ".join(value)) or "—"

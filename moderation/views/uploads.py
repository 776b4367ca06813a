"""Uploading a word list: a preview first, then the import."""

import base64
import zlib
from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminFileFieldWidget

from lexicon.admin.changes import describe
from lexicon.engine.files import InputError
from lexicon.engine.files.word_lists import WordRow, read_words
from lexicon.engine.snapshot import Difference
from lexicon.models import Category, EntryAction
from lexicon.services.imports import import_words, with_defaults
from menshen.support.errors import Refusal
from menshen.support.pages import needs, render_page, signed_in
from moderation.engine.backtest import Tally
from moderation.services.word_checks import CheckedImport, check_import

PREVIEW_ROWS = 200
may_import = needs("lexicon.add_entry", "lexicon.change_entry")


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_("Text, CSV, TSV, xlsx or JSON Lines. Nothing changes until you confirm the preview."),
        widget=UnfoldAdminFileFieldWidget,
    )
    category = forms.ModelChoiceField(
        Category.objects.all(),
        label=_("Category"),
        required=False,
        help_text=_("For rows that give none."),
        widget=forms.Select(attrs={"class": "ms-input"}),
    )
    action = forms.ChoiceField(
        label=_("Action"),
        choices=[("", _("By the backtest: review or observe")), *EntryAction.choices],
        required=False,
        help_text=_("For rows that give none."),
        widget=forms.Select(attrs={"class": "ms-input"}),
    )


class Previewed(msgspec.Struct):
    """What the preview showed. The page carries it to the confirmation, so the server keeps nothing."""

    source: str
    rows: list[WordRow]
    observed: set[str]

    def seal(self) -> str:
        packed = zlib.compress(msgspec.json.encode(self), level=1)
        return signing.Signer(salt=__name__).sign(base64.urlsafe_b64encode(packed).decode())

    @classmethod
    def unseal(cls, sealed: str) -> Previewed:
        packed = base64.urlsafe_b64decode(signing.Signer(salt=__name__).unsign(sealed))
        return msgspec.json.decode(zlib.decompress(packed), type=cls)


@may_import
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file, category, action = (form.cleaned_data[name] for name in ("file", "category", "action"))
        try:
            rows = with_defaults(read_words(file.name, file), category=category and category.code, action=action)
            checked = check_import(rows)
        except (InputError, Refusal) as error:
            form.add_error("file", str(error))
        else:
            sealed = Previewed(file.name, rows, checked.observed).seal()
            context = {"checked": checked, "rows": _preview_rows(checked), "sealed": sealed}
            return render_page(request, "lexicon/preview.html", _("Preview of the upload"), **context)
    return render_page(request, "lexicon/upload.html", _("Upload words"), form=form)


@may_import
@require_POST
def confirm(request: HttpRequest) -> HttpResponse:
    try:
        shown = Previewed.unseal(request.POST.get("sealed", ""))
        plan = import_words(shown.rows, shown.observed, source=shown.source, author=signed_in(request))
    except signing.BadSignature:
        messages.error(request, _("The preview is no longer valid. Upload the file again."))
        return redirect("upload_words")
    except Refusal as refusal:  # the lexicon has changed since the preview
        messages.error(request, str(refusal))
        return redirect("upload_words")
    counts = {"new": len(plan.new), "changed": len(plan.changed)}
    messages.success(request, _("Words added: %(new)s. Words changed: %(changed)s.") % counts)
    return redirect("admin:lexicon_entry_changelist")


def _preview_rows(checked: CheckedImport) -> list[dict[str, Any]]:
    """The changes that most need a look: those that hit the most ham, then those to listed words."""
    plan, backtest, observed = checked
    new = (msgspec.structs.replace(entry, action="observe") if entry.word in observed else entry for entry in plan.new)
    changes = [*plan.changed, *(Difference(entry.word, None, entry) for entry in new)]
    none = Tally()
    changes.sort(key=lambda change: -backtest.tallies.get(change.word, none).ham)
    return [
        {
            "change": describe(change),
            "tally": backtest.tallies.get(change.word, none),
            "is_bad": backtest.is_bad(change.word),
        }
        for change in changes[:PREVIEW_ROWS]
    ]

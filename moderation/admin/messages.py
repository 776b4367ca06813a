"""The history: search, export, and one message with its decisions."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from lexicon.models import Category
from lexicon.services.entries import category_names
from menshen.support.admin import ReadOnlyAdmin, viewable
from menshen.support.errors import Refusal
from menshen.support.highlight import highlight
from menshen.support.pages import needs, render_page, signed_in
from moderation.models import Action, Message, Scene
from moderation.models.messages import moment_of
from moderation.services.decisions import decide
from moderation.services.erasure import erase_messages
from moderation.services.evidence import hit_spans
from moderation.services.history import UNDECIDED, Search, by_same_author, export_csv, search_step

PAGE_SIZE = 50
EXCERPT = 160
OUTCOMES = [(action.value, action.label) for action in (Action.PASS, Action.BLOCK)]


class SearchForm(forms.Form):
    text = forms.CharField(label=_("Text"), max_length=200)
    author = forms.CharField(label=_("Author"), max_length=255, strip=False)
    word = forms.CharField(label=_("Listed word"), max_length=200)
    scene = forms.ModelChoiceField(Scene.objects.all(), label=_("Scene"), empty_label=_("Any"))
    action = forms.ChoiceField(label=_("Verdict"), choices=[("", _("Any")), *Action.choices])
    decision = forms.ChoiceField(label=_("Decision"), choices=[("", _("Any")), *OUTCOMES, (UNDECIDED, _("Undecided"))])
    since = forms.DateField(label=_("First day"), widget=forms.DateInput(attrs={"type": "date"}))
    until = forms.DateField(label=_("Last day"), widget=forms.DateInput(attrs={"type": "date"}))
    sender = forms.CharField(label=_("Mail sender"), max_length=320)
    recipient = forms.CharField(label=_("Mail recipient"), max_length=320)
    before = forms.UUIDField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False
            field.widget.attrs["class"] = "ms-input"

    @property
    def search(self) -> Search:
        return Search(**{name: value for name, value in self.cleaned_data.items() if name != "before"})


class DecisionForm(forms.Form):
    action = forms.ChoiceField(choices=OUTCOMES)
    category = forms.ModelChoiceField(Category.objects.all(), to_field_name="code", required=False)


@admin.register(Message)
class MessageAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        def guarded(permission: str, view: Any) -> Any:
            return needs("moderation.view_message", f"moderation.{permission}")(view)

        return [
            path("export.csv", guarded("export_message", self.export_view), name="export_messages"),
            path(
                "<uuid:message_id>/decide",
                guarded("add_decision", require_POST(self.decide_view)),
                name="decide_message",
            ),
            path(
                "<uuid:message_id>/erase",
                guarded("delete_message", require_POST(self.erase_view)),
                name="erase_message",
            ),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return needs("moderation.view_message")(self._search)(request)

    def _search(self, request: HttpRequest) -> HttpResponse:
        form = SearchForm(request.GET)
        found, older = (
            search_step(form.search, form.cleaned_data["before"], PAGE_SIZE) if form.is_valid() else ([], None)
        )
        return render_page(
            request,
            "console/history.html",
            _("History"),
            form=form,
            rows=[(message, _excerpt(message, form.cleaned_data["text"])) for message in found],
            older=older,
            reached=older and moment_of(older),
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        message = viewable(self, request, object_id)
        verdict = message.verdict
        return render_page(
            request,
            "console/message.html",
            _("Message"),
            message=message,
            verdict=verdict,
            marked_text=highlight(message.text, hit_spans(message)),
            decisions=message.decisions.select_related("reviewer", "client").order_by("-pk")[:PAGE_SIZE],
            categories=category_names(),
            likely_category=message.decided_category or next(iter(verdict.categories if verdict else ()), ""),
        )

    def export_view(self, request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
        form = SearchForm(request.GET)
        if not form.is_valid():
            return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain; charset=utf-8")
        headers = {"Content-Disposition": 'attachment; filename="messages.csv"'}
        return StreamingHttpResponse(export_csv(form.search), "text/csv; charset=utf-8", headers=headers)

    def decide_view(self, request: HttpRequest, message_id: UUID) -> HttpResponse:
        message, form = get_object_or_404(Message, pk=message_id), DecisionForm(request.POST)
        try:
            if not form.is_valid():
                raise Refusal(str(_("Choose pass or block, and a category that exists.")))
            category = form.cleaned_data["category"].code if form.cleaned_data["category"] else ""
            decide(message.pk, form.cleaned_data["action"], category=category, reviewer=signed_in(request))
            messages.success(request, _("The decision is recorded."))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:moderation_message_change", message.pk)

    def erase_view(self, request: HttpRequest, message_id: UUID) -> HttpResponse:
        message = get_object_or_404(Message, pk=message_id)
        whole_author = message.author and request.POST.get("whole_author")
        count = erase_messages(by_same_author(message) if whole_author else Message.objects.filter(pk=message.pk))
        messages.success(request, _("Messages erased: %(count)s.") % {"count": count})
        return redirect("admin:moderation_message_change", message.pk)


def _excerpt(message: Message, sought: str) -> str:
    """The start of the text or, in a long one, the place that was searched for."""
    place = message.text.lower().find(sought.lower())
    start = place - EXCERPT // 4 if place + len(sought) > EXCERPT and place > EXCERPT // 4 else 0
    end = start + EXCERPT
    spans = [
        (max(a, start) - start, min(b, end) - start, name) for a, b, name in hit_spans(message) if a < end and b > start
    ]
    cut = message.text[start:end] + "…" * (end < len(message.text))
    return highlight("…" * bool(start), []) + highlight(cut, spans)

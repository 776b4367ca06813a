from typing import Any, Literal

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.options import Action, ActionLocation, IncorrectLookupParameters
from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path, re_path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from lexicon.admin.changes import history_page
from lexicon.engine.folding import fold_text
from lexicon.forms import EntryForm
from lexicon.models import Category, Entry, EntryAction
from lexicon.services.entries import delete_entries, save_entry, update_entries
from lexicon.services.imports import export_words
from menshen.support.admin import viewable
from menshen.support.pages import needs, signed_in
from moderation.engine.text import storable
from moderation.models import Scene
from moderation.services.word_checks import backtest_entries, with_hit_counts

MEDIA_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class SceneEntryForm(EntryForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(field := self.fields.get("scenes"), forms.MultipleChoiceField):
            field.choices = [(scene.slug, str(scene)) for scene in Scene.objects.all()]


class SceneFilter(admin.SimpleListFilter):
    title = _("limited to scene")
    parameter_name = "scene"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(scene.slug, str(scene)) for scene in Scene.objects.all()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        if (slug := self.value()) not in dict(self.lookup_choices):
            return queryset.none() if slug else queryset
        return queryset.exclude(scenes="").filter(scenes__regex=f"(^|\n){slug}($|\n)")


@admin.register(Entry)
class EntryAdmin(ModelAdmin):
    form = SceneEntryForm
    list_display = ["word", "category", "action", "rules", "enabled", "hit_count", "overturned_share"]
    list_filter = ["action", "category", "enabled", "exact", SceneFilter]
    list_select_related = ["category"]
    list_before_template = "lexicon/toolbar.html"
    change_form_after_template = "lexicon/backtest_panel.html"
    search_fields = ["word"]
    list_per_page = 50
    ordering = ["-pk"]
    actions = ["delete_at_once"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return with_hit_counts(super().get_queryset(request))

    def get_readonly_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[str]:
        return ["hit_count", "overturned_share"] if obj else []

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (term := storable(search_term.strip())):
            return queryset, False
        found = Q(folded__contains=fold_text(term) or term)
        for field in ("requires", "unless", "variants", "note"):
            found |= Q(**{f"{field}__icontains": term})
        return queryset.filter(found), False

    def get_urls(self) -> list[URLPattern]:
        backtest = needs("lexicon.view_entry", "moderation.view_sample")(require_POST(self.backtest_view))
        return [
            path("backtest", backtest, name="lexicon_backtest"),
            re_path(r"^export\.(txt|csv|xlsx)$", needs("lexicon.view_entry")(self.export_view), name="lexicon_export"),
            *super().get_urls(),
        ]

    def get_actions(
        self, request: HttpRequest, action_location: ActionLocation = ActionLocation.CHANGE_LIST
    ) -> dict[str, Action]:
        actions = super().get_actions(request, action_location)
        actions.pop("delete_selected", None)
        if actions and self.has_change_permission(request):
            changes: list[tuple[Any, dict[str, Any]]] = [
                *((_("Set action: %s") % label, {"action": value}) for value, label in EntryAction.choices),
                (_("Enable"), {"enabled": True}),
                (_("Disable"), {"enabled": False}),
                (_("Match exactly only"), {"exact": True}),
                (_("Match disguises too"), {"exact": False}),
                *((_("Set category: %s") % known, {"category": known.code}) for known in Category.objects.all()),
            ]
            setters = [_setter(str(label), fields) for label, fields in changes]
            actions = {setter.name: setter for setter in setters} | actions
        return actions

    @admin.action(description=_("Delete (a rollback brings them back)"), permissions=["delete"])
    def delete_at_once(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        delete_entries(queryset, author=signed_in(request))
        messages.success(request, _("The entries were deleted."))

    def save_model(self, request: HttpRequest, obj: Entry, form: EntryForm, change: bool) -> None:
        obj.pk = save_entry(form.listing, replacing=obj.pk, author=signed_in(request)).pk

    def delete_model(self, request: HttpRequest, obj: Entry) -> None:
        delete_entries(Entry.objects.filter(pk=obj.pk), author=signed_in(request))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: object = None) -> HttpResponse:
        return history_page(request, viewable(self, request, object_id).word)

    def backtest_view(self, request: HttpRequest) -> HttpResponse:
        """Backtest the entry as the form has it now. Saves nothing."""
        form = SceneEntryForm(request.POST, instance=self.get_object(request, request.GET.get("entry") or "0"))
        context: dict[str, Any] = {"form": form}
        if form.is_valid():
            word, result = form.listing.word, backtest_entries([form.listing])
            context |= {"result": result, "tally": result.tallies.get(word), "is_bad": result.is_bad(word)}
        return render(request, "lexicon/backtest.html", context)

    def export_view(self, request: HttpRequest, file_format: Literal["txt", "csv", "xlsx"]) -> HttpResponse:
        """The entries that the list's search and filters leave, oldest first."""
        try:
            entries = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters as error:
            raise BadRequest(error) from error
        content = export_words(entries.order_by("pk"), file_format)
        disposition = f'attachment; filename="lexicon.{file_format}"'
        return HttpResponse(content, MEDIA_TYPES[file_format], headers={"Content-Disposition": disposition})

    @admin.display(description=_("rules"))
    def rules(self, entry: Entry) -> str:
        named = {_("requires"): entry.requires, _("unless"): entry.unless, _("scenes"): entry.scenes}
        parts = [f"{name}: {' | '.join(words.splitlines())[:30]}" for name, words in named.items() if words]
        return "; ".join([*parts, *([str(_("exact only"))] if entry.exact else [])])

    @admin.display(description=_("hits"), ordering="hits")
    def hit_count(self, entry: Any) -> int:
        return entry.hits

    @admin.display(description=_("overturned"), ordering="overturned")
    def overturned_share(self, entry: Any) -> str:
        reviewed = entry.upheld + entry.overturned
        return f"{entry.overturned} / {reviewed} ({entry.overturned / reviewed:.0%})" if reviewed else "—"


def _setter(label: str, fields: dict[str, Any]) -> Action:
    def set_fields(model_admin: ModelAdmin, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        count = update_entries(queryset, author=signed_in(request), **fields)
        messages.success(request, _("Entries changed: %(count)s.") % {"count": count})

    name = "_".join(f"set_{field}_{value}" for field, value in fields.items())
    label = label.replace("%", "%%")  # Django formats it
    return Action(set_fields, name, label, label, [ActionLocation.CHANGE_LIST])

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from lexicon.admin.changes import describe
from lexicon.engine.snapshot import Difference, Snapshot, differences
from lexicon.models import LexiconVersion
from lexicon.services.entries import roll_back
from lexicon.services.versions import read_snapshot
from menshen.support.admin import ReadOnlyAdmin, viewable
from menshen.support.errors import Refusal
from menshen.support.pages import needs, paginate, render_page, signed_in

ROLLBACK_PERMISSIONS = ("lexicon.add_entry", "lexicon.change_entry", "lexicon.delete_entry")


@admin.register(LexiconVersion)
class LexiconVersionAdmin(ReadOnlyAdmin):
    list_display = ["number", "description", "author", "created_at", "change_count", "entry_count"]
    list_display_links = ["number", "description"]
    list_select_related = ["author"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LexiconVersion]:
        return LexiconVersion.objects.defer("data")

    @admin.display(description=gettext_lazy("summary"))
    def description(self, version: LexiconVersion) -> str:
        return version.description

    def get_urls(self) -> list[URLPattern]:
        view = needs(*ROLLBACK_PERMISSIONS)(require_POST(self.roll_back_view))
        return [path("<int:number>/roll-back", view, name="lexicon_roll_back"), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """What the version changed, since the one before it or the one that `?since=` names."""
        version = viewable(self, request, object_id)
        versions = self.get_queryset(request)
        since = request.GET.get("since", "")
        base = (self.get_object(request, since) if since else None) or versions.filter(pk__lt=version.pk).first()
        changes: list[Difference] = []
        try:
            changes += differences(read_snapshot(base) if base else Snapshot(), read_snapshot(version))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        page = paginate(request, changes)
        return render_page(
            request,
            "lexicon/version.html",
            _("Lexicon version %(number)s") % {"number": version.number},
            version=version,
            base=base,
            live=versions.first(),
            page=page,
            rows=[describe(change) for change in page],
            may_roll_back=signed_in(request).has_perms(ROLLBACK_PERMISSIONS),
        )

    def roll_back_view(self, request: HttpRequest, number: int) -> HttpResponse:
        try:
            roll_back(viewable(self, request, str(number)), author=signed_in(request))
            messages.success(request, _("The lexicon is now as it was in version %(number)s.") % {"number": number})
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:lexicon_lexiconversion_changelist")

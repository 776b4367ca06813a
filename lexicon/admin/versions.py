from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from lexicon.admin.changes import describe, describe_recorded
from lexicon.engine.snapshot import Difference, differences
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
        previous = versions.filter(pk__lt=version.pk).first()
        base = (self.get_object(request, since) if since else None) or previous
        if base and base != previous:
            page = paginate(request, _compare(request, base, version))
            rows = list(map(describe, page))
        else:
            page = paginate(request, version.changes.order_by("pk"))
            rows = list(map(describe_recorded, page))
        return render_page(
            request,
            "lexicon/version.html",
            _("Lexicon version %(number)s") % {"number": version.number},
            version=version,
            base=base,
            live=versions.first(),
            page=page,
            rows=rows,
            may_roll_back=signed_in(request).has_perms(ROLLBACK_PERMISSIONS),
        )

    def roll_back_view(self, request: HttpRequest, number: int) -> HttpResponse:
        try:
            roll_back(viewable(self, request, str(number)), author=signed_in(request))
            messages.success(request, _("The lexicon is now as it was in version %(number)s.") % {"number": number})
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:lexicon_lexiconversion_changelist")


def _compare(request: HttpRequest, base: LexiconVersion, version: LexiconVersion) -> list[Difference]:
    try:
        return list(differences(read_snapshot(base), read_snapshot(version)))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return []

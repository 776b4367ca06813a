from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from lexicon.admin.changes import history_page
from lexicon.forms import PhraseForm
from lexicon.models import AllowedPhrase
from lexicon.services.entries import delete_phrases, save_phrase
from menshen.support.admin import viewable
from menshen.support.pages import signed_in


@admin.register(AllowedPhrase)
class AllowedPhraseAdmin(ModelAdmin):
    form = PhraseForm
    list_display = ["phrase", "created_at"]
    search_fields = ["phrase"]
    list_per_page = 50
    ordering = ["-pk"]

    def save_model(self, request: HttpRequest, obj: AllowedPhrase, form: PhraseForm, change: bool) -> None:
        obj.pk = save_phrase(obj.phrase, replacing=obj.pk, author=signed_in(request)).pk

    def delete_model(self, request: HttpRequest, obj: AllowedPhrase) -> None:
        self.delete_queryset(request, AllowedPhrase.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[AllowedPhrase]) -> None:
        delete_phrases(queryset, author=signed_in(request))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: object = None) -> HttpResponse:
        return history_page(request, viewable(self, request, object_id).phrase)

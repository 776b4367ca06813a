from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from lexicon.models import Category


@admin.register(Category)
class CategoryAdmin(ModelAdmin):
    list_display = ["code", "shown_as", "entry_count"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Category]:
        return Category.objects.annotate(entries=Count("entry")).order_by("code")

    def get_readonly_fields(self, request: HttpRequest, obj: Category | None = None) -> list[str]:
        return ["code"] if obj else []  # clients' programs depend on it

    @admin.display(description=_("name"))
    def shown_as(self, category: Category) -> str:
        return str(category)

    @admin.display(description=_("entries"), ordering="entries")
    def entry_count(self, category: Category) -> int:
        return category.entries  # type: ignore[attr-defined]

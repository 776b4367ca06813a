from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.paginator import InfinitePaginator
from unfold.widgets import UnfoldAdminTextInputWidget

from menshen.support.pages import signed_in
from moderation.engine.text import storable
from moderation.models import Label, Sample
from moderation.services.samples import delete_samples, relabel_sample


@admin.register(Sample)
class SampleAdmin(ModelAdmin):
    list_display = ["excerpt", "label", "category", "scene", "source", "created_at"]
    list_filter = ["label", "scene"]
    list_before_template = "learning/sample_sources.html"
    search_fields = ["text"]
    fields = ["whole_text", "scene", "source", "label", "category"]
    readonly_fields = ["whole_text", "scene", "source"]
    actions = ["label_spam", "label_ham"]
    ordering = ["-pk"]
    show_full_result_count = False
    paginator = InfinitePaginator  # counting a million rows would cost more than the page
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sample]:
        return Sample.objects.visible().prefetch_related("message", "batch", "scene").order_by("-pk")

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return []

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if term := storable(search_term.strip()):
            queryset = queryset.filter(Q(text__icontains=term) | Q(message__text__icontains=term))
        return queryset, False

    def get_form(self, request: HttpRequest, obj: Sample | None = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, widgets={"category": UnfoldAdminTextInputWidget}, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(description=_("text"))
    def excerpt(self, sample: Sample) -> str:
        return Truncator(_text(sample)).chars(80)

    @admin.display(description=_("text"))
    def whole_text(self, sample: Sample) -> str:
        return format_html('<p class="ms-text">{}</p>', _text(sample))

    @admin.display(description=_("source"))
    def source(self, sample: Sample) -> str:
        return (
            Truncator(sample.batch.source).chars(40)
            if sample.batch
            else str(_("a decision") if sample.message else "API")
        )

    def save_model(self, request: HttpRequest, obj: Sample, form: Any, change: bool) -> None:
        if form.has_changed():
            relabel_sample(obj, obj.label, obj.category, author=signed_in(request))

    def delete_model(self, request: HttpRequest, obj: Sample) -> None:
        delete_samples(Sample.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
        delete_samples(queryset)

    @admin.action(description=_("Label as spam"), permissions=["change"])
    def label_spam(self, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
        self._relabel(request, queryset, Label.SPAM)

    @admin.action(description=_("Label as ham"), permissions=["change"])
    def label_ham(self, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
        self._relabel(request, queryset, Label.HAM)

    def _relabel(self, request: HttpRequest, queryset: QuerySet[Sample], label: str) -> None:
        samples = list(queryset.exclude(label=label))
        for sample in samples:
            relabel_sample(sample, label, "", author=signed_in(request))
        self.message_user(request, _("Samples relabelled: %(count)s.") % {"count": len(samples)})


def _text(sample: Sample) -> str:
    return sample.message.text if sample.message else sample.text

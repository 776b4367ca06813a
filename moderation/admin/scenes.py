"""A scene's whole policy in one form."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget

from lexicon.models import Category, EntryAction
from moderation.models import Scene
from moderation.templatetags.menshen import DETECTOR_NAMES


def _action_field(label: Any, unset: Any) -> forms.ChoiceField:
    choices = [("", unset), *EntryAction.choices]
    return forms.ChoiceField(label=label, choices=choices, required=False, widget=UnfoldAdminSelectWidget)


def _category_fields() -> dict[str, Category]:
    return {f"category_{category.pk}": category for category in Category.objects.all()}


def _in_pairs(names: list[str]) -> list[tuple[str, ...]]:
    return [tuple(names[start : start + 2]) for start in range(0, len(names), 2)]


class SceneForm(forms.ModelForm):
    """`SceneAdmin.get_form` adds a field for each category."""

    link, phone, qq, wechat = (_action_field(label, _("Off")) for label in DETECTOR_NAMES.values())
    category_codes: dict[str, str] = {}  # by the name of the field

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        actions = {name: self.instance.category_actions.get(code, "") for name, code in self.category_codes.items()}
        self.initial = {**self.initial, **self.instance.detectors, **actions}

    def save(self, commit: bool = True) -> Scene:
        chosen = self.cleaned_data
        self.instance.detectors = {name: chosen[name] for name in DETECTOR_NAMES if chosen[name]}
        self.instance.category_actions = {
            code: chosen[name] for name, code in self.category_codes.items() if chosen[name]
        }
        return super().save(commit)


@admin.register(Scene)
class SceneAdmin(ModelAdmin):
    list_display = ["slug", "name", "ham_blocked_percent", "spam_passed_percent", "shadow", "plane"]
    change_form_after_template = "console/capacity_panel.html"

    def get_fieldsets(self, request: HttpRequest, obj: Scene | None = None) -> list[Any]:
        by_category = {
            "fields": _in_pairs(list(_category_fields())),
            "description": _("What a hit on a listed word does in this scene. Entries that only observe stay so."),
        }
        budgets = [("ham_blocked_percent", "spam_passed_percent"), ("rfs", "rfh"), "minimum_risk", "daily_capacity"]
        return [
            (None, {"fields": [("slug", "name"), "shadow", "flag_review"]}),
            (_("Action by category"), by_category),
            (_("Detectors"), {"fields": _in_pairs(list(DETECTOR_NAMES))}),
            (_("Queue"), {"fields": [("overdue_hours", "overdue_action"), "audit_percent"]}),
            (_("Retention"), {"fields": ["retention_days"]}),
            (_("Risk budgets"), {"fields": budgets}),
        ]

    def get_form(self, request: HttpRequest, obj: Scene | None = None, change: bool = False, **kwargs: Any) -> Any:
        categories = _category_fields()
        members = {name: _action_field(str(category), _("As each entry says")) for name, category in categories.items()}
        codes = {name: category.code for name, category in categories.items()}
        form = type("SceneForm", (SceneForm,), {**members, "category_codes": codes})
        return super().get_form(request, obj, change, form=form, **kwargs)

    def save_model(self, request: HttpRequest, obj: Scene, form: Any, change: bool) -> None:
        # Services write the other fields, and may have done so since this row was read.
        edited = [field.name for field in Scene._meta.fields if field.editable and not field.primary_key]
        obj.save(update_fields=edited if change else None)

    def get_readonly_fields(self, request: HttpRequest, obj: Scene | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Scene | None = None) -> bool:
        return False  # its messages, samples and models would go with it

    @admin.display(description=_("LGDNBF plane"))
    def plane(self, scene: Scene) -> str:
        return format_html('<a class="ms-link" href="{}">{}</a>', reverse("plane", args=[scene.slug]), _("Open"))

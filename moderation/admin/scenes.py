from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget

from lexicon.models import EntryAction
from moderation.models import Scene

DETECTOR_NAMES = {"link": _("Links"), "phone": _("Phone numbers"), "qq": _("QQ numbers"), "wechat": _("WeChat handles")}


def _detector_field(name: str) -> forms.ChoiceField:
    choices = [("", _("Off")), *EntryAction.choices]
    return forms.ChoiceField(
        label=DETECTOR_NAMES[name], choices=choices, required=False, widget=UnfoldAdminSelectWidget
    )


class SceneForm(forms.ModelForm):
    link, phone, qq, wechat = map(_detector_field, DETECTOR_NAMES)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial |= self.instance.detectors

    def save(self, commit: bool = True) -> Scene:
        self.instance.detectors = {name: action for name in DETECTOR_NAMES if (action := self.cleaned_data[name])}
        return super().save(commit)


@admin.register(Scene)
class SceneAdmin(ModelAdmin):
    form = SceneForm
    list_display = ["slug", "name", "ham_blocked_percent", "spam_passed_percent"]
    fieldsets = [
        (None, {"fields": ["slug", "name", "flag_review"]}),
        (_("Risk budgets"), {"fields": ["ham_blocked_percent", "spam_passed_percent", "rfs", "rfh", "minimum_risk"]}),
        (_("Detectors"), {"fields": list(DETECTOR_NAMES)}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Scene | None = None) -> list[str]:
        return ["slug"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Scene | None = None) -> bool:
        return False  # its messages, samples and models would go with it

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminTextInputWidget,
)

from menshen.support.pages import render_page
from moderation.models import ApiKey, Scene, Scope
from moderation.services.keys import create_key, revoke_keys


class KeyForm(forms.ModelForm):
    scopes = forms.MultipleChoiceField(label=_("Scopes"), choices=Scope, widget=UnfoldAdminCheckboxSelectMultipleWidget)
    scenes = forms.MultipleChoiceField(
        label=_("Scenes"),
        choices=lambda: [(scene.slug, str(scene)) for scene in Scene.objects.all()],
        required=False,
        help_text=_("Choose none to allow every scene."),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    class Meta:
        model = ApiKey
        fields = ["scopes", "scenes", "requests_per_minute"]
        widgets = {"requests_per_minute": UnfoldAdminIntegerFieldWidget}


class NewKeyForm(KeyForm):
    name = forms.CharField(
        label=_("Client"),
        max_length=100,
        help_text=_("Keys with the same client's name share its messages."),
        widget=UnfoldAdminTextInputWidget,
    )
    field_order = ["name"]


@admin.register(ApiKey)
class ApiKeyAdmin(ModelAdmin):
    form = KeyForm
    list_display = ["client", "prefix", "granted", "requests_per_minute", "created_at", "revoked_at"]
    readonly_fields = ["client", "prefix", "revoked_at"]
    actions = ["revoke"]

    @admin.display(description=_("scopes"))
    def granted(self, key: ApiKey) -> str:
        return ", ".join(key.scopes)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = NewKeyForm(request.POST or None, initial={"scopes": [Scope.MODERATE]})
        secret = None
        if form.is_valid():
            # Shown in this answer only: a flash message would leave the key in a cookie.
            key, secret = create_key(form.cleaned_data.pop("name"), **form.cleaned_data)
            self.log_addition(request, key, [{"added": {}}])
        return render_page(request, "keys/new.html", _("New API key"), form=form, secret=secret)

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        obj.save(update_fields=KeyForm.Meta.fields)

    @admin.action(description=_("Revoke"), permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        count = revoke_keys(list(queryset.values_list("pk", flat=True)))
        self.message_user(request, _("Keys revoked: %(count)s.") % {"count": count})

"""Colleagues, each with one role."""

from typing import Any

from axes.utils import reset
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget

from moderation.services.roles import Role, give_role, role_of

admin.site.unregister([User, Group])


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        widget=UnfoldAdminSelectWidget,
        help_text=_(
            "A reviewer has the queue and the history, a lexicon editor the lexicon too, and an admin everything."
        ),
    )


class NewUserForm(unfold_forms.UserCreationForm):
    role = _role_field()


class UserForm(unfold_forms.UserChangeForm):
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = role_of(self.instance)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = UserForm
    add_form = NewUserForm
    add_form_template = None
    change_password_form = unfold_forms.AdminPasswordChangeForm
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]
    list_display = ["username", "shown_role", "is_active", "last_login"]
    list_filter = ["is_active"]
    search_fields = ["username"]
    actions = ["unlock"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if obj != request.user:
            return form

        class OwnForm(form):  # type: ignore[misc, valid-type]
            """Nobody demotes or shuts out themselves, so an admin always remains."""

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                for name in self.fields.keys() & {"role", "is_active"}:
                    self.fields[name].disabled = True

        return OwnForm

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        give_role(obj, Role(form.cleaned_data["role"]))

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: str | None = None) -> HttpResponse:
        # Django's user admin would go on to a second form.
        return ModelAdmin.response_add(self, request, obj, post_url_continue)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # their decisions keep their name; they are made inactive instead

    @admin.display(description=_("Role"))
    def shown_role(self, user: User) -> str:
        return str(role.label) if (role := role_of(user)) else "—"

    @admin.action(description=_("Unlock sign-in"), permissions=["change"])
    def unlock(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            reset(username=user.username)
        self.message_user(request, _("They can sign in again."))

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin, TabularInline

from menshen.support.admin import ReadOnlyAdmin
from menshen.support.pages import signed_in
from moderation.engine.sending import check_url
from moderation.models import Attempt, Delivery, Webhook
from moderation.services.webhooks import replay


class WebhookForm(forms.ModelForm):
    class Meta:
        model = Webhook
        fields = ["client", "url", "enabled"]

    def clean_url(self) -> str:
        try:
            check_url(self.cleaned_data["url"], settings.WEBHOOK_NETWORKS)
        except ValueError as error:
            advice = _("Private addresses are allowed only by MENSHEN_WEBHOOK_NETWORKS.")
            raise forms.ValidationError([str(error), str(advice)]) from None
        return self.cleaned_data["url"]


@admin.register(Webhook)
class WebhookAdmin(ModelAdmin):
    form = WebhookForm
    list_display = ["url", "client", "enabled"]

    def get_readonly_fields(self, request: HttpRequest, obj: Webhook | None = None) -> list[str]:
        if obj is None:
            return []
        return ["client", "secret"] if self.has_change_permission(request, obj) else ["client"]

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        obj.busy_until, obj.failed_rounds = timezone.now(), 0  # a mended address is tried at once
        obj.save()

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would list each delivery, and want a permission to delete it that nobody has.
        count = Delivery.objects.filter(webhook__in=objs).count()
        return [str(webhook) for webhook in objs], {str(_("deliveries")): count}, set(), []


class AttemptInline(TabularInline):
    model = Attempt
    fields = readonly_fields = ["made_at", "outcome"]
    can_delete = False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return signed_in(request).has_perm("moderation.view_delivery")


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "event", "webhook", "state", "failures", "created_at"]
    list_filter = ["state", "webhook__client"]
    list_select_related = ["webhook__client"]
    fields = ["event", "webhook", "message", "created_at", "state", "failures", "due_at"]
    inlines = [AttemptInline]
    actions = ["send_again"]
    ordering = ["-pk"]
    show_full_result_count = False

    @admin.display(description=_("event"))
    def event(self, delivery: Delivery) -> str:
        return delivery.event_type

    def has_replay_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).has_perm("moderation.change_webhook")

    @admin.action(description=_("Send again"), permissions=["replay"])
    def send_again(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.message_user(request, _("Events to be sent again: %(count)s.") % {"count": replay(queryset)})

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from menshen.support.admin import ReadOnlyAdmin
from menshen.support.pages import signed_in
from moderation.engine.mail.senders import parse_networks, parse_sender
from moderation.models import MAIL_SCENE, Action, HeldMail, MailPolicy, MailSource, SenderRule
from moderation.services.mail_release import retry_releases


@admin.register(MailPolicy)
class MailPolicyAdmin(ModelAdmin):
    list_display = ["scene", "reject_on_block", "hold_on_review", "keep_passed"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"scene": MAIL_SCENE}


class SenderRuleForm(forms.ModelForm):
    class Meta:
        model = SenderRule
        fields = ["scene", "sender", "kind", "networks", "unverified", "note"]

    def clean_sender(self) -> str:
        try:
            return parse_sender(self.cleaned_data["sender"])
        except ValueError:
            raise forms.ValidationError(_("Write one address, such as li@example.com, or one domain.")) from None

    def clean_networks(self) -> str:
        try:
            return "\n".join(map(str, parse_networks(self.cleaned_data["networks"])))
        except ValueError:
            raise forms.ValidationError(_("Write IP addresses or networks, one a line.")) from None

    def clean(self) -> None:
        super().clean()
        if not self.errors and SenderRule(**self.cleaned_data).lacks_proof:
            self.add_error("networks", _("A sender can be forged. Name its servers, or allow it from any server."))


@admin.register(SenderRule)
class SenderRuleAdmin(ModelAdmin):
    form = SenderRuleForm
    list_display = ["sender", "kind", "networks", "scene", "note"]
    list_filter = ["kind", "scene"]
    search_fields = ["sender", "note"]


class StateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [
            ("held", _("Held for review")),
            ("failed", _("Release failed")),
            ("blocked", _("Blocked, not delivered")),
            ("released", _("Released")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[HeldMail]) -> QuerySet[HeldMail]:
        kept = queryset.filter(released_at=None)
        return {
            "held": kept.filter(record__message__decided_at=None),
            "failed": kept.filter(record__message__decided_action=Action.PASS, failures__gt=0),
            "blocked": kept.filter(record__message__decided_action=Action.BLOCK),
            "released": queryset.exclude(released_at=None),
        }.get(self.value() or "", queryset)


@admin.register(HeldMail)
class HeldMailAdmin(ReadOnlyAdmin):
    list_display = ["subject", "sender", "held_at", "shown_state", "last_error"]
    list_filter = [StateFilter]
    search_fields = ["record__subject", "record__sender", "record__recipients"]
    fields = ["mail", "held_at", "failures", "due_at", "history"]
    actions = ["retry"]
    ordering = ["-pk"]
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[HeldMail]:
        held = super().get_queryset(request).select_related("record__message")
        return held.defer("record__message__text", "record__message__verdict_json")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(show_source)
        return [path("<uuid:message_id>/source/", view, name="mail_source"), *super().get_urls()]

    @admin.display(description=_("subject"))
    def subject(self, held: HeldMail) -> str:
        return Truncator(held.record.subject).chars(60) or "—"

    @admin.display(description=_("sender"))
    def sender(self, held: HeldMail) -> str:
        return Truncator(held.record.sender).chars(60)

    @admin.display(description=_("state"))
    def shown_state(self, held: HeldMail) -> str:
        return held.state

    @admin.display(description=_("last error"))
    def last_error(self, held: HeldMail) -> str:
        return Truncator(held.error).chars(100)

    @admin.display(description=_("mail"))
    def mail(self, held: HeldMail) -> str:
        return render_to_string("mail/message.html", {"message": held.record.message})

    @admin.display(description=_("message"))
    def history(self, held: HeldMail) -> str:
        url = reverse("admin:moderation_message_change", args=[held.pk])
        return format_html('<a class="ms-link" href="{}">{}</a>', url, _("Its text, verdict and decisions"))

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).has_perm("moderation.add_decision")

    @admin.action(description=_("Retry the release now"), permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[HeldMail]) -> None:
        self.message_user(request, _("Releases to be retried: %(count)s.") % {"count": retry_releases(queryset)})


def show_source(request: HttpRequest, message_id: UUID) -> HttpResponse:
    user = signed_in(request)
    if not (user.has_perm("moderation.add_decision") or user.has_perm("moderation.view_message")):
        raise PermissionDenied
    raw = get_object_or_404(MailSource, pk=message_id).raw
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"}
    return HttpResponse(bytes(raw), content_type="text/plain; charset=utf-8", headers=headers)

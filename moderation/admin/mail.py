from uuid import UUID

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from menshen.support.admin import ReadOnlyAdmin
from menshen.support.pages import signed_in
from moderation.models import HeldMail, MailPolicy, MailSource, SenderRule

admin.site.register([MailPolicy, SenderRule], ModelAdmin)


@admin.register(HeldMail)
class HeldMailAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(source)
        return [path("<uuid:message_id>/source/", view, name="mail_source"), *super().get_urls()]


def source(request: HttpRequest, message_id: UUID) -> HttpResponse:
    user = signed_in(request)
    if not (user.has_perm("moderation.add_decision") or user.has_perm("moderation.view_message")):
        raise PermissionDenied
    raw = get_object_or_404(MailSource, pk=message_id).raw
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"}
    return HttpResponse(bytes(raw), content_type="text/plain; charset=utf-8", headers=headers)

from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from menshen.support.admin import ReadOnlyAdmin
from moderation.models import Message


@admin.register(Message)
class MessageAdmin(ReadOnlyAdmin):
    list_display = ["excerpt", "scene", "action", "decided_action", "created_at"]
    list_filter = ["scene", "action", "status"]
    fields = ["text", "scene", "client", "author", "created_at", "status", "action", "score", "decided_action"]
    ordering = ["-pk"]

    @admin.display(description=_("text"))
    def excerpt(self, message: Message) -> str:
        return Truncator(message.text).chars(80)

"""The sidebar. A link shows only to those who may follow it."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from menshen.support.pages import signed_in

# Each link: its title, its Material icon, its URL's name, and the permission that it needs.
SECTIONS = {
    _("Review"): [
        (_("Queue"), "inbox", "queue", "moderation.add_decision"),
        (_("History"), "history", "admin:moderation_message_changelist", "moderation.view_message"),
        (_("Dashboard"), "monitoring", "dashboard", "moderation.view_tally"),
    ],
    _("Lexicon"): [
        (_("Entries"), "dictionary", "admin:lexicon_entry_changelist", "lexicon.view_entry"),
        (_("Candidates"), "lightbulb", "candidates", "lexicon.view_candidate"),
        (_("Allowed phrases"), "verified", "admin:lexicon_allowedphrase_changelist", "lexicon.view_allowedphrase"),
        (_("Test box"), "science", "test_box", "lexicon.view_entry"),
        (_("Categories"), "label", "admin:lexicon_category_changelist", "lexicon.view_category"),
        (_("Versions"), "difference", "admin:lexicon_lexiconversion_changelist", "lexicon.view_lexiconversion"),
    ],
    _("Learning"): [
        (_("Samples"), "dataset", "admin:moderation_sample_changelist", "moderation.view_sample"),
        (_("Models"), "model_training", "admin:classifier_modelversion_changelist", "classifier.view_modelversion"),
        (_("LGDNBF plane"), "scatter_plot", "plane", "moderation.view_scene"),
        (_("Runs"), "schedule", "admin:moderation_run_changelist", "moderation.view_run"),
    ],
    _("Mail"): [
        (_("Held mail"), "mail_lock", "admin:moderation_heldmail_changelist", "moderation.view_heldmail"),
        (_("Sender rules"), "contact_mail", "admin:moderation_senderrule_changelist", "moderation.view_senderrule"),
        (_("Mail policies"), "rule", "admin:moderation_mailpolicy_changelist", "moderation.view_mailpolicy"),
    ],
    _("Settings"): [
        (_("Scenes"), "tune", "admin:moderation_scene_changelist", "moderation.view_scene"),
        (_("API keys"), "key", "admin:moderation_apikey_changelist", "moderation.view_apikey"),
        (_("Webhooks"), "webhook", "admin:moderation_webhook_changelist", "moderation.view_webhook"),
        (_("Deliveries"), "outbox", "admin:moderation_delivery_changelist", "moderation.view_delivery"),
        (_("API docs"), "api", "api_docs", "moderation.view_apikey"),
        (_("Users"), "group", "admin:auth_user_changelist", "auth.view_user"),
    ],
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    if not request.user.is_authenticated:
        return []
    user = signed_in(request)
    sections = []
    for heading, links in SECTIONS.items():
        items = [
            {"title": title, "icon": icon, "link": reverse(name)}
            for title, icon, name, permission in links
            if user.has_perm(permission)
        ]
        if items:
            sections.append({"title": heading, "items": items})
    return sections

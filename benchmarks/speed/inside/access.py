"""What a client must know of the site: how to get in, and what is there."""

from datetime import timedelta
from urllib.parse import urlencode

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Count
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from benchmarks.speed.inputs import Inputs
from menshen.navigation import SECTIONS
from moderation.models import EntryHit, Scope
from moderation.services.keys import create_key
from moderation.services.tallies import update_tallies

ABSENT = "in no text"


def make_credentials(inputs: Inputs) -> dict[str, str]:
    browser, token = Client(), get_random_string(32)
    browser.force_login(User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)[0])
    session = browser.cookies[settings.SESSION_COOKIE_NAME]
    return {
        "Authorization": f"Bearer {create_key('benchmark', scopes=Scope.values)[1]}",
        "Cookie": f"{session.key}={session.value}; {settings.CSRF_COOKIE_NAME}={token}",
        "X-CSRFToken": token,
    }


def count_rows(inputs: Inputs) -> dict[str, int]:
    return {
        model._meta.db_table: model._default_manager.count() for model in apps.get_models() if not model._meta.proxy
    }


def list_pages(inputs: Inputs) -> dict[str, str]:
    """The address of each page in the sidebar, of one object of each kind, and of the costliest searches."""
    update_tallies()  # as a worker does every minute
    pages = {str(title): reverse(name) for links in SECTIONS.values() for title, _, name, _ in links}
    for model in admin.site._registry:
        if newest := model._default_manager.order_by("pk").last():
            meta = model._meta
            pages[f"One {meta.verbose_name}"] = reverse(
                f"admin:{meta.app_label}_{meta.model_name}_change", args=[newest.pk]
            )
    word = EntryHit.objects.values_list("word").annotate(hits=Count("*")).order_by("-hits").first() or [ABSENT]
    day = timezone.localdate() - timedelta(days=20)
    searches = {
        "a common text": {"text": "明天"},
        "an absent text": {"text": ABSENT},
        "the busiest author": {"author": "user0"},
        "the commonest word": {"word": word[0]},
        "that word and an absent text": {"word": word[0], "text": ABSENT},
        "one day's blocks": {"since": day, "until": day, "action": "block"},
        "an absent sender": {"sender": ABSENT},
    }
    budgets = "ham_blocked_percent=0.3&spam_passed_percent=5"
    return pages | {
        **{f"History, {title}": f"{pages['History']}?{urlencode(query)}" for title, query in searches.items()},
        "Dashboard, 30 days": f"{pages['Dashboard']}?days=30",
        "Entries, by hits": f"{pages['Entries']}?o=-6",
        "Entries, an absent word": f"{pages['Entries']}?{urlencode({'q': ABSENT})}",
        "Samples, spam": f"{pages['Samples']}?label__exact=spam",
        "Samples, an absent text": f"{pages['Samples']}?{urlencode({'q': ABSENT})}",
        "Upload": reverse("upload_words"),
        "Budget preview": f"/plane/default/preview?{budgets}",
        "Budget proposals": f"/plane/default/proposals?{budgets}&audit_percent=0.1&daily_capacity=1500",
    }

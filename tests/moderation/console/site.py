"""A small site with one of everything, and every address that the product has."""

import re
from collections import defaultdict
from datetime import timedelta

from django import test
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import get_resolver
from django.utils import timezone

from classifier.models import ModelVersion
from lexicon.models import Category
from lexicon.services.candidates import propose
from lexicon.services.entries import save_phrase
from moderation.demo.past import store_at
from moderation.engine.mail.envelope import Address, Envelope
from moderation.engine.text import digest
from moderation.models import Client, MailPolicy, Message, Run, Scene, SenderRule, Webhook
from moderation.services.decisions import decide
from moderation.services.judging import judge
from moderation.services.mail_intake import MailOptions, filter_mail
from moderation.services.roles import give_role
from moderation.services.scenes import served_scene
from moderation.services.verdicts import Arrival
from tests.conftest import Api

# Short enough for every field. It leaves an <xss> element wherever it is not escaped.
MARKUP = "\"'><xss>{{x}}</xss>"
PASSWORD = "a long test password"


def colleague(role, name=None):
    user = User.objects.create_user(name or role.replace(" ", "-"), password=PASSWORD)
    give_role(user, role)
    return user


def sign_in(page, live_server, user):
    """Give the browser a session, without the cost of the form."""
    client = test.Client()
    client.force_login(user)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )


def arrive(texts, ago=timedelta(), scene="default", author=""):
    """Judge and store texts as if they had come a while ago. Returns their messages."""
    served, digests = served_scene(scene), [digest(text) for text in texts]
    verdicts = judge(texts, digests, [served] * len(texts))
    arrivals = [Arrival("", served, *row[:2], "", author, row[2]) for row in zip(texts, digests, verdicts, strict=True)]
    store_at(timezone.now() - ago, arrivals, Client.objects.get_or_create(name="app")[0].pk)
    return list(Message.objects.filter(pk__in=[arrival.id for arrival in arrivals]).order_by("pk"))


def furnish(list_word, number=0):
    """Add a row of every kind, with MARKUP in each field that someone outside can fill."""
    mark = f"{MARKUP}{number}"
    Scene.objects.update(name=mark, audit_percent=100, daily_capacity=5000)
    list_word(mark, category=mark, note=mark, unless=f"{mark}u", variants=f"{mark}v")
    list_word("香烟")
    Category.objects.filter(code=mark).update(name=mark)
    reviewer, api = colleague("reviewer", mark), Api(mark)
    save_phrase(f"{mark}p", author=reviewer)
    Webhook.objects.create(client=api.key.client, url=f"https://example.com/{mark}")
    SenderRule.objects.create(sender=mark, kind="block", note=mark)
    MailPolicy.objects.update_or_create(scene_id="mail", defaults={"hold_on_review": True})

    raw = f"From: {mark}\nSubject: {mark}\nContent-Type: text/plain; charset=utf-8\n\n香烟 {mark}".encode()
    filter_mail(raw, MailOptions(scene="mail"), envelope=Envelope(Address(mark), [Address(mark)], "192.0.2.1"))
    waiting = api.moderate(f"香烟 {mark} 很多", author=mark)["id"]
    assert api.send(f"/api/v1/messages/{waiting}/reports", {"reason": mark}).status_code == 200
    decided = api.moderate(f"{mark} 香烟", author=mark, client_id=mark)["id"]
    decide(decided, "block", category=mark, reviewer=reviewer)
    propose("word", f"{mark}c", category=mark, message_id=decided, author=reviewer)
    Run.objects.update(outcome=mark)


def addresses():
    """One address for each URL pattern, with the newest row wherever it takes an id."""
    patterns = get_resolver().url_patterns  # first, since loading them registers the admin's models
    newest = {
        f"admin/{model._meta.app_label}/{model._meta.model_name}/": model._default_manager.order_by("pk").last().pk
        for model in admin.site._registry
    }
    known = {"slug": "default", "scene": "default", "content_type_id": 1, "app_label": "lexicon"}
    known["number"] = ModelVersion.objects.last().pk
    for route in _routes(patterns):
        row = next((pk for prefix, pk in newest.items() if route.startswith(prefix)), 1)
        values = defaultdict(lambda row=row: row, {} if "lexiconversion" in route else known)
        route = route.replace("(txt|csv|xlsx)", "csv").replace("(?:api/)?", "").replace("(?P<url>.*)", "nowhere")
        route = re.sub(r"\(\?P(<\w+>).*?\)|[\\^$]", r"\1", route)
        yield "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route).format_map(values)


def _routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from _routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)

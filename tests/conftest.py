import io
import json
import os
import shutil

import pytest
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from lexicon.engine.folding import fold_text
from lexicon.models import Category, Entry
from lexicon.models.versions import Edit
from lexicon.services.versions import editing
from moderation.models import Scene
from moderation.services import runs
from moderation.services.keys import create_key
from tests.corpus import labelled, write_jsonl
from tests.installation import Installation


def need_program(*names):
    """The path of the first of these programs. Without one the test is skipped, but fails in CI."""
    for name in names:
        if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"):
            return path
    (pytest.fail if os.environ.get("MENSHEN_TEST_EVERYTHING") else pytest.skip)(f"needs {names[0]}")


@pytest.fixture(autouse=True)
def no_heartbeat(monkeypatch):
    """A run's heartbeat has its own connection, which would wait for the test's transaction to end."""
    monkeypatch.setattr(runs, "HEARTBEAT_SECONDS", 3600)


@pytest.fixture
def list_word(db):
    def add(word, action="review", category="advert", **fields):
        with editing(Edit.CHANGE, author=None):
            Category.objects.get_or_create(code=category)
            fields |= {"word": word, "action": action, "category_id": category}
            return Entry.objects.update_or_create(folded=fold_text(word), defaults=fields)[0]

    return add


@pytest.fixture
def command(db):
    """Runs a management command in this process, and returns its stdout."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), stdout=out)
        return out.getvalue()

    return run


@pytest.fixture
def trained(command, tmp_path):
    """The default scene has a model, with too few samples to block at the default budget."""
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", labelled(200, 300)))
    return command("train")


class Api(Client):
    def __init__(self, name="app", **grant):
        self.key, self.secret = create_key(name, **grant)
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def send(self, path, body=None, method="POST", **extra):
        return self.generic(method, path, json.dumps(body), "application/json", **extra)

    def moderate(self, text, **fields):
        response = self.send("/api/v1/moderate", {"text": text, **fields})
        assert response.status_code == 200, response.content
        return response.json()


@pytest.fixture
def api(db):
    Scene.objects.update(audit_percent=0)  # a random audit would make counts of the queue flaky
    return Api()


@pytest.fixture
def installation(tmp_path):
    site = Installation(tmp_path)
    yield site
    site.stop()


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: while Playwright runs, nothing else can start an event loop in this thread.
    chromium = need_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page in English. An error in its scripts fails the test."""
    context = browser.new_context(locale="en", viewport={"width": 1280, "height": 900})
    errors = []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert not errors

import io
import json
from contextlib import ExitStack, contextmanager

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from benchmarks.servers import CHROMIUM, Postgres, Redis, find_program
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
    """The path of the first of these programs. Without one the test is skipped."""
    return find_program(*names) or pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="session")
def postgres():
    need_program("postgres")
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """The DATABASE_URL of an empty database."""
    return postgres.new_database()


@pytest.fixture
def redis_url():
    """The REDIS_URL of an empty Redis."""
    need_program("redis-server")
    with Redis() as server:
        yield server.url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if settings.TEST_DATABASE == "postgres":
        settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres").port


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


@pytest.fixture(scope="session")
def install(request, tmp_path_factory):
    """`with install(**environment) as site`: embedded, or else with a PostgreSQL database and a Redis of its own."""

    @contextmanager
    def installed(**environment):
        with ExitStack() as stack:
            if settings.TEST_DATABASE == "postgres":
                environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
                environment["REDIS_URL"] = stack.enter_context(Redis()).url
            site = Installation(tmp_path_factory.mktemp("site"), **environment)
            stack.callback(site.stop)
            yield site

    return installed


@pytest.fixture
def installation(install):
    with install() as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: while Playwright runs, nothing else can start an event loop in this thread.
    chromium = need_program(*CHROMIUM)
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page in English. An error in its scripts, or a breach of the Content-Security-Policy, fails the test."""
    context = browser.new_context(locale="en", viewport={"width": 1280, "height": 900})
    errors = []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.add_init_script(
        "addEventListener('securitypolicyviolation', e => { throw Error(`${e.effectiveDirective}: ${e.blockedURI}`) })"
    )
    yield context.new_page()
    context.close()
    assert not errors

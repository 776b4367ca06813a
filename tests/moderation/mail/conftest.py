import pytest
from django.db import connections

from moderation.mail import judge
from moderation.models import Scene
from tests.mail_servers import Postfix, Sink


@pytest.fixture(autouse=True, scope="package")
def judge_disconnects():
    """PostgreSQL does not drop a database that is in use."""
    yield
    judge._thread.submit(connections.close_all).result()


@pytest.fixture(scope="package")
def running_sink():
    with Sink() as sink:
        yield sink


@pytest.fixture(autouse=True)
def sink(running_sink, settings):
    """No test releases mail to anything but this."""
    settings.MAIL_RELEASE_HOST, settings.MAIL_RELEASE_PORT = "127.0.0.1", running_sink.port
    running_sink.mails.clear()
    running_sink.refused.clear()
    running_sink.on_mail = lambda: None
    return running_sink


@pytest.fixture(scope="package")
def running_postfix(running_sink):
    with Postfix(running_sink.port) as postfix:
        yield postfix


@pytest.fixture
def postfix(running_postfix, sink, settings):
    settings.MAIL_RELEASE_PORT = running_postfix.release_port
    return running_postfix


@pytest.fixture
def words(list_word):
    Scene.objects.update(audit_percent=0)
    list_word("发票", "review")
    list_word("赌场", "block", category="gambling")

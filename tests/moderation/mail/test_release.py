import socket
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from moderation.engine.mail import smtp
from moderation.models import HeldMail, MailSource, QueueItem, Sample, Scene
from moderation.services import mail_release, queue
from moderation.services.decisions import decide
from moderation.services.mail_release import release_due, retry_releases
from tests.moderation.mail.mails import DOUBTFUL, decided_a_while_ago, mail, receive, set_policy
from tests.threads import DatabaseThreads

RECIPIENTS = ["a@example.test", "b@example.test"]


@pytest.fixture
def held(words):
    set_policy(hold_on_review=True)
    return receive(mail(DOUBTFUL), recipients=RECIPIENTS).answer.id


def test_only_a_pass_that_can_no_longer_be_undone_releases(held, sink):
    release_due()
    decided_a_while_ago(held, "block")
    release_due()
    decide(held, "pass", reviewer=None)
    release_due()
    assert not sink.mails
    decided_a_while_ago(held)
    release_due()
    assert [(each.content, each.rcpt_tos) for each in sink.mails] == [(mail(DOUBTFUL), RECIPIENTS)]
    assert HeldMail.objects.get().state == "Released" and not MailSource.objects.exists()


def test_an_overdue_mail_that_its_scene_passes_is_released_but_teaches_nothing(held, sink, monkeypatch):
    monkeypatch.setattr(mail_release, "UNDO_WINDOW", timedelta(0))
    Scene.objects.update(overdue_action="pass")
    QueueItem.objects.update(queued_at=timezone.now() - timedelta(days=2))
    queue.tend()
    release_due()
    assert len(sink.mails) == 1
    assert HeldMail.objects.get().released_at and not Sample.objects.exists()


def test_a_worker_that_dies_with_a_mail_gives_it_up_when_its_lease_ends(held, sink, monkeypatch):
    def die(*_):
        raise SystemExit

    decided_a_while_ago(held)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(mail_release, "send_mail", die)
        release_due()
    release_due()
    assert not sink.mails
    HeldMail.objects.update(lease_until=timezone.now())
    release_due()
    assert len(sink.mails) == 1


@pytest.mark.django_db(transaction=True)
def test_double_clicks_and_racing_workers_deliver_once(held, sink):
    for _ in range(2):
        decided_a_while_ago(held)
        with DatabaseThreads(4) as workers:
            list(workers.map(lambda _: release_due(), range(8)))
    assert len(sink.mails) == 1


@pytest.mark.django_db(transaction=True)
def test_a_retry_does_not_double_a_release_that_is_under_way(held, sink):
    def retry_meanwhile():
        sink.on_mail = lambda: None
        retried.append(retry_releases(HeldMail.objects.all()))
        release_due()
        connection.close()

    retried = []
    HeldMail.objects.update(failures=1)
    decided_a_while_ago(held)
    sink.on_mail = retry_meanwhile
    release_due()
    assert (retried, len(sink.mails), HeldMail.objects.get().failures) == ([1], 1, 1)


@pytest.mark.django_db(transaction=True)
def test_a_database_that_fails_just_after_a_delivery_does_not_double_it(held, sink, monkeypatch):
    def fail_twice(execute, sql, *rest):
        if sink.mails and failures:
            raise OperationalError(failures.pop())
        return execute(sql, *rest)

    failures = ["database is locked"] * 2
    monkeypatch.setattr(mail_release, "RECORD_PAUSE_SECONDS", 0)
    decided_a_while_ago(held)
    with connection.execute_wrapper(fail_twice):
        release_due()
    HeldMail.objects.update(lease_until=timezone.now())
    release_due()
    assert (len(sink.mails), failures) == (1, [])


def test_recipients_who_were_refused_get_it_later_and_the_others_only_once(held, sink):
    sink.refused[RECIPIENTS[1]] = "550 5.1.1 No such user"
    decided_a_while_ago(held)
    release_due()
    release_due()
    row = HeldMail.objects.get()
    assert (row.state, row.failures, row.error) == ("Release failed", 1, "b@example.test: 550 5.1.1 No such user")
    sink.refused.clear()
    HeldMail.objects.update(due_at=timezone.now())
    release_due()
    assert [each.rcpt_tos for each in sink.mails] == [RECIPIENTS[:1], RECIPIENTS[1:]]


def test_a_mail_refused_after_its_data_is_kept_for_all(held, sink):
    sink.refused["DATA"] = "452 4.3.1 No space"
    decided_a_while_ago(held)
    release_due()
    assert HeldMail.objects.get().error == "452 4.3.1 No space"
    sink.refused.clear()
    assert retry_releases(HeldMail.objects.all()) == 1
    release_due()
    assert sink.next_mail().rcpt_tos == RECIPIENTS


@pytest.mark.parametrize("listens", [False, True], ids=["down", "silent"])
def test_a_server_that_does_not_answer_loses_nothing(held, settings, monkeypatch, listens):
    monkeypatch.setattr(smtp, "TIMEOUT_SECONDS", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        settings.MAIL_RELEASE_PORT = server.getsockname()[1]
        decided_a_while_ago(held)
        release_due()
    row = HeldMail.objects.get()
    assert str(settings.MAIL_RELEASE_PORT) in row.error and row.due_at > timezone.now()
    assert bytes(row.record.source.raw) == mail(DOUBTFUL)

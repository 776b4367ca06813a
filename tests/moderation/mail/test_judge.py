import asyncio
from contextlib import closing

import pytest

from menshen.support.logs import DiscreetFormatter
from moderation.engine.mail.envelope import Address, Envelope
from moderation.mail import judge
from moderation.mail.errors import Unavailable
from moderation.mail.judge import Judge
from moderation.mail.spool import Spool
from moderation.models import HeldMail, MailSource, Message, SenderRule
from moderation.services import mail_intake
from tests.moderation.mail.mails import CLEAN, DOUBTFUL, SPAM, mail, set_policy, too_deep

pytestmark = pytest.mark.usefixtures("transactional_db", "words")


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch."""
    sizes = []

    def count(mails, options):
        sizes.append(len(mails))
        return mail_intake.filter_mails(mails, options)

    monkeypatch.setattr(judge, "filter_mails", count)
    return sizes


async def submit(to, raw, sender="li@sender.test"):
    with closing(Spool()) as spool:
        spool.write(raw)
        return await to.filter(spool, Envelope(Address(sender), [Address("wang@example.test")]))


def at_once(*calls):
    async def gather():
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(gather())


def test_mails_that_come_together_share_a_batch_and_each_gets_its_own_outcome(batches):
    set_policy(hold_on_review=True, reject_on_block=True)
    SenderRule.objects.create(sender="bad.test", kind="block")
    to, mails = Judge("mail"), [mail(CLEAN), mail(DOUBTFUL), mail(CLEAN, "Second"), mail(SPAM), too_deep()]
    results = at_once(*(submit(to, raw) for raw in mails), submit(to, mail(CLEAN), "x@bad.test"))
    assert batches == [1, 5]
    assert [each.fate for each in results] == ["deliver", "hold", "deliver", "reject", "hold", "reject"]
    assert Message.objects.get(pk=results[2].answer.id).text == "Second"
    held = {each.pk.hex: bytes(MailSource.objects.get(pk=each.pk).raw) for each in HeldMail.objects.all()}
    assert held == {results[index].answer.id: mails[index] for index in (1, 4)}


def test_a_batch_is_bounded_in_mails_and_in_bytes(batches, monkeypatch):
    monkeypatch.setattr(judge, "BATCH_MAILS", 3)
    monkeypatch.setattr(judge, "BATCH_BYTES", 1000)
    to = Judge("mail")
    at_once(*(submit(to, mail(body)) for body in [*[CLEAN] * 5, CLEAN * 100, CLEAN]))
    assert batches == [1, 3, 1, 1, 1] and Message.objects.count() == 7


def test_a_mail_that_cannot_be_stored_fails_alone_and_is_not_quoted_in_the_log(monkeypatch, caplog):
    def fail(**fields):
        raise ValueError(DOUBTFUL)

    set_policy(hold_on_review=True)
    monkeypatch.setattr(HeldMail.objects, "create", fail)
    caplog.handler.setFormatter(DiscreetFormatter())
    to = Judge("mail")
    *_, failed, last = at_once(*(submit(to, mail(body)) for body in (CLEAN, CLEAN, DOUBTFUL, SPAM)))
    assert isinstance(failed, Unavailable) and last.answer.action == "block"
    assert sorted(Message.objects.values_list("action", flat=True)) == ["block", "pass", "pass"]
    assert "ValueError" in caplog.text and DOUBTFUL not in caplog.text


def test_a_stop_answers_the_mails_that_wait_and_stores_no_later_one():
    async def stop_and_count():
        await to.stop()
        return len(answered)

    async def note():
        answered.append(await submit(to, mail(CLEAN)))

    to, answered = Judge("mail"), []
    *_, at_the_stop, late = at_once(note(), note(), note(), stop_and_count(), note())
    assert at_the_stop == Message.objects.count() == 3 and isinstance(late, Unavailable)

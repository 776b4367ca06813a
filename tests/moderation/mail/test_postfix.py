"""Debian's Postfix and swaks, with the configuration that docs/mail.md gives."""

import base64
import email
import smtplib
import subprocess

import dkim
import pytest
from django.db import OperationalError

from moderation.mail.judge import Judge
from moderation.mail.milter import Milter
from moderation.models import HeldMail, MailSource, Message, QueueItem, Sample, Scene
from moderation.services.mail_release import release_due
from tests.conftest import need_program
from tests.mail_servers import listening
from tests.moderation.mail.mails import CLEAN, DOUBTFUL, SPAM, decided_a_while_ago, mail, set_policy, too_deep


@pytest.fixture(autouse=True)
def milter(postfix, transactional_db, words):
    with listening(Milter(Judge("mail")).converse, postfix.milter_port):
        yield


def without_received(content):
    first, _, rest = content.partition(b"\r\n")
    assert first.startswith(b"Received: ")
    while rest.startswith(b"\t"):
        rest = rest.partition(b"\r\n")[2]
    return rest


def release(sink):
    decided_a_while_ago(HeldMail.objects.get().pk)
    release_due()
    return sink.next_mail()


@pytest.mark.parametrize(
    ("body", "action", "flags", "status"),
    [(CLEAN, "pass", ["NO"], "No,"), (DOUBTFUL, "review", None, "Unsure,"), (SPAM, "block", ["YES"], "Yes,")],
)
def test_by_default_mail_is_only_tagged_and_forged_tags_go(postfix, sink, body, action, flags, status):
    forged = "X-Spam-Flag: a\nx-menshen-action: pass\nX-Other: kept\nX-SPAM-FLAG: b\n\tc\nX-Spam-Level: *\n"
    assert postfix.swaks(mail(body, headers=forged)).startswith("250")
    content = sink.next_mail().content
    headers = email.message_from_bytes(content)
    assert headers.get_all("X-Spam-Flag") == flags
    assert headers["X-Spam-Status"].startswith(status)
    assert (headers.get_all("X-Menshen-Action"), headers["X-Spam-Level"]) == ([action], None)
    assert f"\r\nX-Menshen-Id: {Message.objects.get().pk.hex}\r\n".encode() in content
    assert headers["X-Other"] == "kept" and content.endswith(f"\r\n\r\n{body}\r\n".encode())


def test_a_scene_can_reject_what_it_blocks(postfix):
    set_policy(reject_on_block=True)
    assert postfix.swaks(mail(SPAM)).startswith("550 5.7.1")
    record = Message.objects.get().mail
    assert (record.rejected, record.sender, record.server) == (True, "li@sender.test", "127.0.0.1")


def test_held_mail_is_released_without_forged_tags_but_otherwise_byte_for_byte_and_its_signature_verifies(
    postfix, sink
):
    openssl = need_program("openssl")
    private = subprocess.run([openssl, "genrsa", "-traditional", "2048"], capture_output=True, check=True).stdout
    public = subprocess.run([openssl, "rsa", "-pubout", "-outform", "DER"], input=private, capture_output=True).stdout
    odd_headers = (
        "X-Tight:no space\nX-Wide:   three \n\tfolded\n  twice\nX-Empty:\nX-Raw: 中文\nX-Spam-Checked: by the sender\n"
    )
    long_body = "\n".join(["x" * 70] * 1200)
    raw = (
        mail(f"{DOUBTFUL}\n.\n..two\n.one\nFrom here \nX-Spam-Flag: body\n{long_body}\n", headers=odd_headers)
        + b"\xb7\xa2\xff\r\n\r\n"
    )
    signed = [b"from", b"subject", b"x-tight", b"x-wide", b"x-empty", b"x-raw", b"x-spam-checked"]
    raw = (
        dkim.sign(raw, b"s", b"sender.test", private, canonicalize=(b"simple", b"simple"), include_headers=signed) + raw
    )

    def verifies(content):
        return dkim.verify(content, dnsfunc=lambda *_, **__: b"v=DKIM1; p=" + base64.b64encode(public))

    set_policy(hold_on_review=True)
    forged = b"X-Spam-Flag: NO\r\n\tfolded\r\nx-menshen-action: pass\r\n" + raw
    assert postfix.swaks(forged, to="wang@example.test,hidden@example.test").startswith("250")
    assert bytes(MailSource.objects.get().raw) == forged
    assert QueueItem.objects.count() == 1
    delivered = release(sink)
    assert without_received(delivered.content) == raw
    assert verifies(delivered.content) and not verifies(delivered.content.replace(b"Tight:", b"Tight: "))
    assert (delivered.mail_from, set(delivered.rcpt_tos)) == (
        "li@sender.test",
        {"wang@example.test", "hidden@example.test"},
    )
    assert Sample.objects.get().label == "ham"
    assert Message.objects.count() == 1 and not sink.mails


def test_a_signature_does_not_keep_a_forged_menshen_header(postfix, sink):
    set_policy(hold_on_review=True)
    postfix.swaks(mail(DOUBTFUL, headers="DKIM-Signature: v=1; h=from:\n x-menshen-action\nX-Menshen-Action: pass\n"))
    assert "X-Menshen-Action" not in email.message_from_bytes(release(sink).content)


def test_a_bounce_keeps_its_null_sender(postfix, sink):
    set_policy(hold_on_review=True)
    postfix.swaks(mail(DOUBTFUL), sender="<>")
    assert release(sink).mail_from == "<>"


def test_odd_addresses_survive_a_hold_and_refused_ones_get_nothing(postfix, sink):
    set_policy(hold_on_review=True)
    recipients = ["王@example.test", '"a b"@example.test', "stranger@elsewhere.test"]
    with smtplib.SMTP("127.0.0.1", postfix.port, "sender.test") as client:
        refused = client.sendmail("李@sender.test", recipients, mail(DOUBTFUL), ["SMTPUTF8", "BODY=8BITMIME"])
    assert list(refused) == recipients[2:]
    assert Message.objects.get().mail.sender == "李@sender.test"
    delivered = release(sink)
    assert (delivered.mail_from, set(delivered.rcpt_tos)) == ("李@sender.test", set(recipients[:2]))


def test_mails_of_one_connection_do_not_mix(postfix, sink):
    set_policy(hold_on_review=True)
    with smtplib.SMTP("127.0.0.1", postfix.port, "sender.test") as client:
        client.sendmail("first@sender.test", ["a@example.test"], mail(CLEAN, headers="X-Spam-Flag: NO\n"))
        client.mail("abandoned@sender.test")
        client.rcpt("b@example.test")
        client.rset()
        client.sendmail("second@sender.test", ["c@example.test"], mail(DOUBTFUL))
    assert sink.next_mail().rcpt_tos == ["a@example.test"]
    delivered = release(sink)
    assert (delivered.rcpt_tos, without_received(delivered.content)) == (["c@example.test"], mail(DOUBTFUL))


def test_mail_that_cannot_be_stored_is_left_with_its_sender(postfix, monkeypatch):
    def full_disk(**_):
        raise OperationalError("database or disk is full")

    set_policy(hold_on_review=True)
    monkeypatch.setattr(HeldMail.objects, "create", full_disk)
    assert postfix.swaks(mail(DOUBTFUL)).startswith("451 4.3.0")
    assert not Message.objects.exists()


def test_mail_past_a_limit_is_delivered_and_says_so(postfix, sink):
    assert postfix.swaks(too_deep()).startswith("250")
    headers = email.message_from_bytes(sink.next_mail().content)
    assert (headers["X-Menshen-Action"], headers["X-Menshen-Decided-By"]) == ("review", "limit")
    assert "nested" in headers["X-Menshen-Problem"] and headers["X-Spam-Flag"] is None


def test_a_flood_of_forged_tags_is_refused_except_in_shadow_mode(postfix, sink):
    flood = mail(CLEAN, headers="X-Spam-Flag: NO\n" * 1001)
    assert postfix.swaks(flood).startswith("552")
    Scene.objects.update(shadow=True)
    assert postfix.swaks(flood).startswith("250")
    assert b"X-Menshen-Decided-By: shadow" in sink.next_mail().content

import asyncio
import email
import os
import re
import signal
import socket
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.servers import free_port
from moderation.engine.mail import mime
from moderation.mail import judge, listener, spamd, spamd_protocol, spool
from moderation.mail.judge import Judge
from moderation.mail.spamd import Spamd
from moderation.mail.tags import retag
from moderation.models import HeldMail, MailRecord, Message, Sample
from moderation.services.mail_intake import filter_mails
from tests.conftest import need_program
from tests.mail_servers import ask_spamd, listening
from tests.moderation.mail.mails import CLEAN, DOUBTFUL, SPAM, mail, set_policy, too_deep


@pytest.fixture
def port(transactional_db, words):
    with listening(Spamd(Judge("mail"), allow_tell=True).converse, free_port()) as port:
        yield port


def spamc(port, raw, *options):
    command = [need_program("spamc"), "-F", "/dev/null", "-d", "127.0.0.1", "-p", str(port), "-x", *options]
    done = subprocess.run(command, input=raw, capture_output=True, timeout=120)
    return done.returncode, done.stdout


def test_spamc_checks_and_reports(port):
    set_policy(hold_on_review=True, reject_on_block=True)
    assert spamc(port, b"", "-K")[0] == 0
    assert spamc(port, mail(CLEAN), "-c") == (0, b"0.0/5.0\n")
    assert spamc(port, mail(DOUBTFUL), "-c") == (0, b"3.0/5.0\n")
    assert spamc(port, too_deep(), "-c") == (1, b"5.0/5.0\n")
    assert spamc(port, mail(SPAM), "-c") == (1, b"10.0/5.0\n")
    assert spamc(port, mail(SPAM), "-y")[1] == b"MENSHEN_BLOCK,MENSHEN_BY_LEXICON,MENSHEN_CATEGORY_GAMBLING"
    assert b"Menshen: pass" in spamc(port, mail(CLEAN), "-R")[1]
    assert "Hit: 赌场 (gambling, block)" in spamc(port, mail(SPAM), "-r")[1].decode()
    assert spamc(port, mail(CLEAN), "-r") == (0, b"")
    assert set(MailRecord.objects.values_list("rejected", flat=True)) == {False} and not HeldMail.objects.exists()


@pytest.mark.parametrize("options", [(), ("--headers",)])
def test_spamc_gets_the_mail_back_with_only_its_tags_changed(port, options):
    for newline in (b"\r\n", b"\n"):
        body = f"{SPAM}\nX-Spam-Flag: in the body"
        forged = mail(body, headers="X-Spam-Flag: NO\n\tmore\nx-menshen-id : 1\n").replace(b"\r\n", newline)
        _, tagged = spamc(port, b"From li  Sat Jan  2 10:00:00 2027\n" + forged, *options)
        assert email.message_from_bytes(tagged).get_all("X-Spam-Flag") == ["YES"]
        assert tagged.startswith(b"From li  Sat Jan  2 10:00:00 2027\nX-Spam-Flag: YES" + newline)
        assert tagged[tagged.index(b"From: ") :] == mail(body).replace(b"\r\n", newline)


def test_mail_too_large_to_read_comes_back_whole(port, monkeypatch):
    for module in (spool, mime):
        monkeypatch.setattr(module, "MAX_MAIL_BYTES", 1000)
    raw = mail("long line\n" * 30_000)
    _, tagged = spamc(port, raw)
    assert tagged.endswith(raw) and b"X-Menshen-Decided-By: limit" in tagged


def test_tell_teaches_corrects_and_forgets_only_where_it_is_switched_on(port):
    with listening(Spamd(Judge("mail")).converse, free_port()) as closed:
        assert spamc(closed, mail(CLEAN), "-L", "spam")[0] != 0
    assert not Sample.objects.exists()
    for label in ("spam", "ham"):
        assert b"successfully un/learned" in spamc(port, mail(CLEAN), "-L", label)[1]
        assert list(Sample.objects.values_list("scene", "label")) == [("mail", label)]
    spamc(port, mail(CLEAN), "-L", "forget")
    assert not Sample.objects.exists()


def test_exims_version_gets_the_reply_that_it_scans_for(port):
    reply = ask_spamd(
        port, b"REPORT SPAMC/1.2\r\nUser: nobody\r\nContent-length: %d\r\n\r\n%b" % (len(mail(SPAM)), mail(SPAM))
    )
    assert reply.startswith(b"SPAMD/1.1 0 EX_OK\r\nSpam: True ; 10.0 / 5.0\r\n\r\nMenshen: block")


def test_a_compressed_mail_is_read(port):
    packed = zlib.compress(mail(SPAM))
    head = b"CHECK SPAMC/1.5\r\nCompress: zlib\r\nContent-length: %d\r\n\r\n" % len(packed)
    assert b"Spam: True" in ask_spamd(port, head + packed)


def test_bad_requests_get_an_error_and_store_nothing(port, monkeypatch):
    monkeypatch.setattr(spamd_protocol, "MAX_REQUEST_BYTES", 10_000)
    check, zipped = b"CHECK SPAMC/1.5\r\n", b"CHECK SPAMC/1.5\r\nCompress: zlib\r\n\r\n"
    codes = {
        b"GET / HTTP/1.1\r\n\r\n": 76,
        check + b"Content-length: -1\r\n\r\n": 76,
        check + b"A: b\r\n" * 100: 76,
        check + b"Content-length: 10001\r\n\r\n": 65,
        check + b"Content-length: 10\r\n\r\nshort": 65,
        zipped + b"not zlib": 65,
        zipped + zlib.compress(bytes(20_000)): 65,
        b"TELL SPAMC/1.5\r\nSet: local\r\nMessage-class: maybe\r\n\r\n": 76,
    }
    assert {
        request: int(re.fullmatch(rb"SPAMD/1.0 (\d+) .+\r\n", ask_spamd(port, request))[1]) for request in codes
    } == codes
    assert not Message.objects.exists()
    assert b"Spam: False" in ask_spamd(port, check + b"\r\n")


def test_slow_and_surplus_connections_are_closed(monkeypatch):
    monkeypatch.setattr(listener, "MAX_CONNECTIONS", 1)
    with listening(Spamd(Judge("mail")).converse, free_port()) as port:
        with socket.create_connection(("127.0.0.1", port), timeout=30) as first:
            with socket.create_connection(("127.0.0.1", port), timeout=30) as surplus:
                assert surplus.recv(1) == b""
            first.sendall(b"PING SPAMC/1.5\r\n\r\n")
            assert first.makefile("rb").read() == b"SPAMD/1.5 0 PONG\r\n"
        monkeypatch.setattr(spamd, "TRANSFER_SECONDS", 0.1)
        with socket.create_connection(("127.0.0.1", port), timeout=30) as slow:
            assert slow.recv(1) == b""


def test_a_mail_that_is_being_judged_at_a_stop_comes_back_whole(transactional_db, words, monkeypatch):
    def stop_and_filter(*arguments):
        os.kill(os.getpid(), signal.SIGTERM)
        return filter_mails(*arguments)

    def retag_slowly(*arguments):
        time.sleep(0.2)
        return retag(*arguments)

    def ask():
        replies.append(client.submit(ask_spamd, port, b"PROCESS SPAMC/1.5\r\n\r\n" + mail(SPAM) + body))

    monkeypatch.setattr(judge, "filter_mails", stop_and_filter)
    monkeypatch.setattr(spamd, "retag", retag_slowly)
    to, port, replies, body = Judge("mail"), free_port(), [], b"one more line\r\n" * 1000
    with ThreadPoolExecutor(1) as client:
        asyncio.run(listener.serve(Spamd(to).converse, to, "127.0.0.1", port, ask))
    reply = replies[0].result()
    assert b"Spam: True" in reply and reply.endswith(body)

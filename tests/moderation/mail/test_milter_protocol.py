import random
import socket
import struct
from contextlib import suppress
from itertools import pairwise

import pytest

from benchmarks.servers import free_port
from moderation.mail import milter, milter_protocol
from moderation.mail.errors import ProtocolError
from moderation.mail.judge import Judge
from moderation.mail.milter_protocol import Session, packet, take_packets
from tests.mail_servers import listening

CONTINUE = packet(b"c")


def test_an_old_mta_gets_an_answer_to_each_step_and_its_spaces_back():
    session = Session()
    assert session.receive(b"O", struct.pack("!III", 2, 0x3F, 0)) == packet(b"O", struct.pack("!III", 2, 0x11, 0))
    steps = [
        (b"C", b"host\x006\x00\x19IPv6:2001:db8::1\x00"),
        (b"M", b"<>\x00BODY=8BITMIME\x00"),
        (b"R", b"<a@example.test>\x00"),
        (b"L", b"Subject\x00one\n two\x00"),
        (b"N", b""),
        (b"B", b"text\r\n"),
    ]
    assert [session.receive(*step) for step in steps] == [CONTINUE] * len(steps)
    envelope = session.mail.envelope
    assert (envelope.server, envelope.sender.path, envelope.sender.parameters) == (
        "2001:db8::1",
        "",
        ("BODY=8BITMIME",),
    )
    assert session.mail.spool.read() == b"Subject: one\r\n two\r\n\r\ntext\r\n"


def test_packets_are_the_same_however_the_stream_is_cut():
    chance = random.Random(0)
    sent = [(chance.randbytes(1), chance.randbytes(chance.randrange(9))) for _ in range(500)]
    stream, unread, taken = b"".join(packet(*each) for each in sent), bytearray(), []
    for start, end in pairwise([0, *sorted(chance.sample(range(len(stream)), 400)), len(stream)]):
        unread += stream[start:end]
        taken += take_packets(unread)
    assert (taken, unread) == (sent, b"")


def test_recipients_and_bytes_stop_at_their_limits(monkeypatch):
    monkeypatch.setattr(milter_protocol, "MAX_RECIPIENTS", 1)
    monkeypatch.setattr(milter_protocol, "MAX_MAIL_BYTES", 10)
    session = Session()
    session.receive(b"M", b"<>\0")
    assert session.receive(b"R", b"<a@example.test>\0") == CONTINUE
    assert b"452" in session.receive(b"R", b"<b@example.test>\0")
    for _ in range(100):
        session.receive(b"B", b"12345")
    assert session.mail.spool.size == 15


def test_any_packets_get_a_whole_answer_or_a_protocol_error():
    chance, session, answered = random.Random(0), Session(), 0
    for _ in range(5000):
        command, data = (
            bytes([chance.choice(b"OCDHMRTLNBUAKz")]),
            bytes(chance.choices(b"\0\n46<>a\xff", k=chance.randrange(14))),
        )
        with suppress(ProtocolError):
            if answer := session.receive(command, data):
                assert int.from_bytes(answer[:4]) == len(answer) - 4
                answered += 1
    assert answered > 500


@pytest.mark.parametrize("sent", [b"", b"\0\0\0\x09O", b"\xff\xff\xff\xff", packet(b"E"), packet(b"O", bytes(12))])
def test_a_silent_or_senseless_client_is_dropped(monkeypatch, sent):
    monkeypatch.setattr(milter, "PACKET_SECONDS", 0.1)
    with (
        listening(milter.Milter(Judge("mail")).converse, free_port()) as port,
        socket.create_connection(("127.0.0.1", port), timeout=30) as client,
    ):
        client.sendall(sent)
        assert client.recv(1) == b""

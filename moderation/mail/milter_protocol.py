"""Version 6 of the milter protocol, without the socket: packets in, packets and finished mails out."""

import struct
from collections import Counter
from dataclasses import dataclass, field

from moderation.engine.limits import MAX_MAIL_BYTES
from moderation.engine.mail.envelope import WIRE, Address, Envelope
from moderation.engine.mail.forged_tags import is_tag
from moderation.mail.errors import ProtocolError
from moderation.mail.spool import Spool
from moderation.mail.tags import Tags
from moderation.services.mail_intake import Fate

MAX_PACKET_BYTES = 2**21
MAX_RECIPIENTS = 10_000
MAX_ADDRESS_BYTES = 4096
MAX_FORGED_HEADERS = 1000  # the MTA searches all headers for each one that it removes
END_OF_MAIL, QUIT = b"E", b"Q"

_VERSION = 6
_ADD_HEADERS, _CHANGE_HEADERS = 0x01, 0x10
_NO_HELO, _NO_UNKNOWN, _NO_DATA, _LEADING_SPACE = 0x02, 0x100, 0x200, 0x100000
# The commands that need no answer, if the MTA agrees by this flag. Each saves a round trip.
_NO_ANSWER = {b"C": 0x1000, b"M": 0x4000, b"L": 0x80, b"N": 0x40000, b"B": 0x80000}
_WANTED = _NO_HELO | _NO_UNKNOWN | _NO_DATA | _LEADING_SPACE | sum(_NO_ANSWER.values())


def packet(command: bytes, data: bytes = b"") -> bytes:
    return struct.pack("!I", 1 + len(data)) + command + data


def take_packets(unread: bytearray) -> list[tuple[bytes, bytes]]:
    """Remove the whole packets from the start of `unread`, and give each one's command and data."""
    packets = []
    while len(unread) >= 4:
        size = int.from_bytes(unread[:4])
        if not 0 < size <= MAX_PACKET_BYTES:
            raise ProtocolError(f"a milter packet cannot have {size:,} bytes")
        if len(unread) < 4 + size:
            break
        body = bytes(unread[4 : 4 + size])
        packets.append((body[:1], body[1:]))
        del unread[: 4 + size]
    return packets


def _smtp_reply(text: str) -> bytes:
    return packet(b"y", text.encode() + b"\0")


TRY_AGAIN = _smtp_reply("451 4.3.0 The mail filter is unavailable, try again later")
TOO_MANY_TAGS = _smtp_reply(f"552 5.3.4 The mail has more than {MAX_FORGED_HEADERS} X-Spam or X-Menshen headers")
_FINAL_ANSWERS = {
    "hold": packet(b"d"),  # the MTA drops its copy and tells the sender that the mail was accepted
    "reject": _smtp_reply("550 5.7.1 The mail was rejected as spam"),
    "too_large": _smtp_reply(f"552 5.3.4 The mail is larger than the filter's limit of {MAX_MAIL_BYTES >> 20} MB"),
}


@dataclass(slots=True)
class Incoming:
    """The mail of one SMTP transaction, rebuilt as the MTA received it."""

    envelope: Envelope
    spool: Spool = field(default_factory=Spool)
    forged: list[bytes] = field(default_factory=list)  # the names of its headers that pose as ours

    @property
    def has_too_many_tags(self) -> bool:
        return len(self.forged) > MAX_FORGED_HEADERS

    def write(self, data: bytes) -> None:
        if self.spool.size <= MAX_MAIL_BYTES:
            self.spool.write(data)


class Session:
    """One connection, which may carry many mails."""

    def __init__(self) -> None:
        self._flags = 0
        self._server = ""
        self._mail: Incoming | None = None

    @property
    def mail(self) -> Incoming:
        if self._mail is None:
            raise ProtocolError("a part of a mail came before its sender")
        return self._mail

    def receive(self, command: bytes, data: bytes) -> bytes:
        """The answer, which is often empty, to any packet but END_OF_MAIL and QUIT."""
        match command:
            case b"O":
                return self._negotiate(data)
            case b"D":  # macros
                return b""
            case b"A" | b"K":  # the mail is abandoned, or the connection is kept for another client
                self.reset()
                return b""
            case b"C":
                self._server = _client_address(data)
            case b"M":
                self.reset()
                self._mail = Incoming(Envelope(_address(data), [], self._server))
            case b"R":
                if len(self.mail.envelope.recipients) >= MAX_RECIPIENTS:
                    return _smtp_reply("452 4.5.3 Too many recipients")
                self.mail.envelope.recipients.append(_address(data))
            case b"L":
                self._add_header(data)
            case b"N":
                self.mail.write(b"\r\n")
            case b"B":
                self.mail.write(data)
            case b"H" | b"T" | b"U":  # HELO, DATA and unknown SMTP commands
                pass
            case _:
                raise ProtocolError(f"{command!r} is not a milter command")
        return b"" if self._flags & _NO_ANSWER.get(command, 0) else packet(b"c")

    def final_answer(self, fate: Fate, tags: Tags) -> bytes:
        if fate != "deliver":
            return _FINAL_ANSWERS[fate]
        # A header is named by its rank among those of its name, so the last goes first.
        removals = [
            packet(b"m", struct.pack("!I", rank) + name + b"\0\0")
            for name, count in Counter(self.mail.forged).items()
            for rank in range(count, 0, -1)
        ]
        space = " " if self._flags & _LEADING_SPACE else ""
        additions = [packet(b"h", f"{name}\0{space}{value}\0".encode()) for name, value in tags.headers.items()]
        return b"".join([*removals, *additions, packet(b"a")])

    def reset(self) -> None:
        if self._mail:
            self._mail.spool.close()
        self._mail = None

    def _negotiate(self, data: bytes) -> bytes:
        version, actions, flags = struct.unpack_from("!III", data.ljust(12, b"\0"))
        needed = _ADD_HEADERS | _CHANGE_HEADERS
        if version < 2 or actions & needed != needed:
            raise ProtocolError("the MTA does not let milters add and remove headers")
        self._flags = flags & _WANTED
        return packet(b"O", struct.pack("!III", min(version, _VERSION), needed, self._flags))

    def _add_header(self, data: bytes) -> None:
        name, _, value = data.removesuffix(b"\0").partition(b"\0")
        if is_tag(name) and not self.mail.has_too_many_tags:
            self.mail.forged.append(name.strip().lower()[:MAX_ADDRESS_BYTES])
        colon = b":" if self._flags & _LEADING_SPACE else b": "
        # The MTA folds with a bare LF.
        self.mail.write(name + colon + value.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") + b"\r\n")


def _address(data: bytes) -> Address:
    if len(data) > MAX_ADDRESS_BYTES:
        raise ProtocolError(f"an address is longer than {MAX_ADDRESS_BYTES} bytes")
    path, *parameters = data.removesuffix(b"\0").decode(WIRE).split("\0")
    return Address(path.removeprefix("<").removesuffix(">"), tuple(parameters))


def _client_address(data: bytes) -> str:
    """The packet holds the host's name, a letter for the address family, two bytes of port, and the address."""
    rest = data.partition(b"\0")[2]
    address = rest[3:].partition(b"\0")[0] if rest.startswith((b"4", b"6")) else b""
    return address.decode(WIRE).removeprefix("IPv6:")[:64]

"""Handing a mail to an SMTP server, unchanged."""

import smtplib
import time
from contextlib import closing, suppress
from dataclasses import dataclass

from moderation.engine.mail.envelope import WIRE, Address, Envelope

TIMEOUT_SECONDS = 120  # for the whole conversation
# An ESMTP parameter is passed on only to a server that offers its extension.
_EXTENSIONS = {
    "BODY": "8bitmime",
    "SMTPUTF8": "smtputf8",
    "RET": "dsn",
    "ENVID": "dsn",
    "NOTIFY": "dsn",
    "ORCPT": "dsn",
}


@dataclass(frozen=True, slots=True)
class Handover:
    remaining: list[Address]  # the recipients that the server did not take
    error: str = ""


def send_mail(raw: bytes, envelope: Envelope, host: str, port: int) -> Handover:
    """`raw` has CRLF line ends. A failure is returned, not raised."""
    try:
        with closing(_Client(host, port)) as client:
            refused = client.hand_over(raw, envelope)
            with suppress(OSError):  # the server has the mail, however the goodbye goes
                client.quit()
    except smtplib.SMTPResponseException as error:
        return Handover(envelope.recipients, _describe(error.smtp_code, error.smtp_error))
    except (OSError, ValueError) as error:
        return Handover(envelope.recipients, f"{host}:{port}: {error}")
    return Handover(list(refused), "; ".join(f"{address}: {reply}" for address, reply in refused.items()))


class _Client(smtplib.SMTP):
    """`sendmail` would rewrite unusual addresses, and has one set of parameters for all recipients."""

    def __init__(self, host: str, port: int) -> None:
        self._deadline = time.monotonic() + TIMEOUT_SECONDS
        super().__init__(host, port, local_hostname="localhost", timeout=TIMEOUT_SECONDS / 4)

    def hand_over(self, raw: bytes, envelope: Envelope) -> dict[Address, str]:
        """The refused recipients, each with the server's reply."""
        self.ehlo_or_helo_if_needed()
        self.command_encoding = WIRE
        _expect_success(*self._give("MAIL FROM", envelope.sender))
        replies = {recipient: self._give("RCPT TO", recipient) for recipient in dict.fromkeys(envelope.recipients)}
        refused = {recipient: _describe(code, text) for recipient, (code, text) in replies.items() if code // 100 != 2}
        if len(refused) < len(replies):
            _expect_success(*self.data(raw))
        return refused

    def getreply(self) -> tuple[int, bytes]:
        if self.sock:
            self.sock.settimeout(max(self._deadline - time.monotonic(), 0.01))
        return super().getreply()

    def _give(self, command: str, address: Address) -> tuple[int, bytes]:
        offered = [each for each in address.parameters if self.has_extn(_EXTENSIONS.get(_keyword(each), ""))]
        return self.docmd(" ".join([f"{command}:<{address.path}>", *offered]))


def _keyword(parameter: str) -> str:
    return parameter.partition("=")[0].upper()


def _expect_success(code: int, text: bytes) -> None:
    if code // 100 != 2:
        raise smtplib.SMTPResponseException(code, text)


def _describe(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"

"""What SMTP says about a mail: who sends it, to whom, and from where."""

import msgspec

WIRE = "latin-1"  # a character for each byte, so that any address can be stored and sent on as it came


class Address(msgspec.Struct, frozen=True):
    """The argument of MAIL FROM or RCPT TO, without its angle brackets, and its ESMTP parameters."""

    path: str
    parameters: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.path.encode(WIRE).decode(errors="replace")


class Envelope(msgspec.Struct):
    sender: Address  # its path is empty in a bounce
    recipients: list[Address]
    server: str = ""  # the SMTP client's IP address

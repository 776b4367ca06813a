class ProtocolError(Exception):
    """The client said something that its protocol does not allow, or passed a limit."""


class Unavailable(Exception):
    """The mail could not be judged or stored, so its sender should try again."""

class Refusal(Exception):
    """A service declined, and changed nothing. Every interface shows the message as it is."""

    def __init__(self, message: str, *, code: str = "invalid", field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field

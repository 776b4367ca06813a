"""How much of a wave one screen shows, and so one decision clears."""

from moderation.engine.waves.grouping import MAX_LENGTH

MAX_MEMBERS = 200  # besides the first
MAX_ROWS = 30  # equal texts share one
MAX_CHARACTERS = 100_000

type Member[Id] = tuple[Id, str, int]  # with its text's digest and length


def fill_screen[Id](first: Member[Id], *others: Member[Id]) -> list[Id]:
    """Those of `others` that fit beside `first`. Of texts too long to compare, only its equals do."""
    _, first_digest, first_length = first
    digests: set[str] = set()
    shown, characters = [], 0
    for member, digest, length in others[:MAX_MEMBERS]:
        is_comparable = digest == first_digest or max(length, first_length) <= MAX_LENGTH
        if is_comparable and (digest in digests or len(digests) < MAX_ROWS) and characters + length <= MAX_CHARACTERS:
            shown.append(member)
            digests.add(digest)
            characters += length
    return shown

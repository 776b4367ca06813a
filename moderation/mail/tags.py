"""A verdict in the terms that mail software knows: points, symbols and headers."""

import re
from dataclasses import dataclass

from moderation.engine.mail.forged_tags import without_tags
from moderation.engine.mail.mime import body_start
from moderation.services.mail_intake import Filtered

REQUIRED_POINTS = 5.0
# Mail servers compare the points with a threshold of their own, so each action has a band: its start and its width.
_BANDS = {"pass": (0.0, 2.9), "review": (3.0, 1.9), "block": (10.0, 5.0)}
_STATUS = {"pass": "No", "review": "Unsure", "block": "Yes"}
_MAX_CATEGORIES = 10
_MAILBOX_LINE = re.compile(rb"From [^\n:][^\n]*+\n")


@dataclass(frozen=True, slots=True)
class Tags:
    points: float
    symbols: list[str]
    headers: dict[str, str]  # in ASCII, and with nothing from the mail

    @property
    def is_spam(self) -> bool:
        return self.points >= REQUIRED_POINTS


def tags_for(filtered: Filtered) -> Tags:
    answer = filtered.answer
    action, reason = answer.action or "review", answer.decided_by or ""
    is_shadow = reason == "shadow"
    start, width = _BANDS[action]
    # Where there is only yes and no, mail that was not read in full must not get the no.
    is_unread = action == "review" and filtered.problem
    points = REQUIRED_POINTS if is_unread else 0.0 if is_shadow else start + width * (answer.score or 0)
    categories = [] if is_shadow else answer.categories[:_MAX_CATEGORIES]
    names = [action, f"by_{reason}", *(f"category_{category}" for category in categories)]
    symbols = list(dict.fromkeys(re.sub(r"[^A-Z0-9]+", "_", f"menshen_{name[:50]}".upper()) for name in names))
    headers = {
        "X-Spam-Flag": {"pass": "NO", "block": "YES"}.get(action),
        "X-Spam-Score": f"{points:.1f}",
        "X-Spam-Status": f"{_STATUS[action]}, score={points:.1f} required={REQUIRED_POINTS} tests={','.join(symbols)}",
        "X-Menshen-Action": action,
        "X-Menshen-Decided-By": reason,
        "X-Menshen-Score": None if answer.score is None else f"{answer.score:.4f}",
        "X-Menshen-Problem": filtered.problem,
        "X-Menshen-Id": answer.id,
    }
    return Tags(points, symbols, {name: value for name, value in headers.items() if value})


def retag(raw: bytes, tags: Tags) -> tuple[bytes, int]:
    """The mail's headers and blank line, with `tags` in place of any that came with it, and where its body starts."""
    start = mailbox_line.end() if (mailbox_line := _MAILBOX_LINE.match(raw)) else 0
    body = body_start(raw)
    newline = "\r\n" if raw[start : raw.find(b"\n", start) + 1].endswith(b"\r\n") else "\n"
    added = "".join(f"{name}: {value}{newline}" for name, value in tags.headers.items())
    theirs = without_tags(raw[start:body])
    if theirs.startswith((b" ", b"\t")):  # it would continue the last of ours
        added += "X-Menshen-Stray-Line:"
    return raw[:start] + added.encode() + theirs, body

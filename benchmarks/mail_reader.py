"""The mail reader beside two libraries: MIME cases read right, and mails that raise.

python -m benchmarks.mail_reader DATA_FOLDER
"""

import email
import email.policy
import json
import re
import sys
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import fast_mail_parser
from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpora import mails_in, members
from moderation.engine.mail import read_mail
from moderation.engine.mail.html import read_html

Reader = Callable[[bytes], tuple[str, str]]  # to the subject and the visible text


def visible(markup: str) -> str:
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "style", "title"])
    return tree.text()


def with_menshen(raw: bytes) -> tuple[str, str]:
    mail = read_mail(raw)
    return mail.subject, mail.body


def with_email(raw: bytes) -> tuple[str, str]:
    message = email.message_from_bytes(raw, policy=email.policy.default)
    parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    texts = [
        visible(part.get_content()) if part.get_content_subtype() == "html" else part.get_content() for part in parts
    ]
    return str(message["subject"] or ""), "\n".join(texts)


def with_fast_mail_parser(raw: bytes) -> tuple[str, str]:
    mail = fast_mail_parser.parse_email(raw)
    return mail.subject, "\n".join([*mail.text_plain, *map(visible, mail.text_html)])


READERS: dict[str, Reader] = {"Menshen": with_menshen, "email": with_email, "fast-mail-parser": with_fast_mail_parser}


def squeeze(text: str) -> str:
    return "".join(text.replace("\0", "").split())


def pattern(expected: str, *, strict: bool) -> re.Pattern[str]:
    """Some cases expect U+FFFD for a mislabelled byte. Unless `strict`, the letter that was meant is right too."""
    return re.compile(re.escape(squeeze(expected)).replace("\ufffd", "\ufffd" if strict else "[^\0-\x7f]"))


def is_right(read: Reader, raw: bytes, expected: dict[str, Any], *, strict: bool) -> bool:
    """The subject is the expected one, and each body part that a client shows is in the text, white space aside."""
    try:
        subject, text = read(raw)
    except Exception:  # the peers raise many kinds
        return False
    subjects = [header["value"] for header in expected["parts"][0]["headers"] if header["name"] == "subject"]
    wanted = subjects[0]["Text"] if subjects and isinstance(subjects[0], dict) else ""
    bodies = [expected["parts"][index]["body"] for index in expected["html_body"]]
    texts = [
        visible(body["Html"]) if "Html" in body else body["Text"] for body in bodies if {"Html", "Text"} & set(body)
    ]
    has_bodies = all(pattern(each, strict=strict).search(squeeze(text)) for each in texts)
    return has_bodies and bool(pattern(wanted, strict=strict).fullmatch(squeeze(subject)))


def report_cases(path: Path) -> None:
    files = members(path)
    cases = {name: json.loads(files[name.removesuffix("eml") + "json"]) for name in files if name.endswith(".eml")}
    for (title, read), strict in product(READERS.items(), (False, True)):
        wrong = sorted(name for name, case in cases.items() if not is_right(read, files[name], case, strict=strict))
        rule = "U+FFFD required" if strict else "U+FFFD or the letter"
        print(f"{title}, {rule}: {len(cases) - len(wrong)} of {len(cases)} MIME cases right; wrong:", *wrong)


def report_failures(mails: list[bytes]) -> None:
    for title, read in READERS.items():
        failures = 0
        for raw in mails:
            try:
                read(raw)
            except Exception:
                failures += 1
        print(f"{title}: {failures} of {len(mails):,} mails raised")


def report_nesting() -> None:
    """Why the reader builds no tree."""
    for depth in (10_000, 20_000, 40_000):
        for title, read in (("Menshen", read_html), ("selectolax", visible)):
            start = time.process_time()
            read("<div>" * depth)
            print(f"{depth:,} nested tags, {title}: {time.process_time() - start:.2f} CPU-s")


def main(data: Path) -> None:
    report_cases(data / "mail/mime/cases.tar.gz")
    report_failures([raw for corpus in ("spamassassin", "ccert-content") for raw in mails_in(data, corpus, "*")])
    report_nesting()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""HTML, reduced to what a reader sees."""

import re
from dataclasses import dataclass

_UNSEEN = "head, title, script, style, template, noembed, noframes, iframe, [hidden]"
_BREAKS = (
    "address, article, blockquote, br, center, dd, div, dt, footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, "
    "ol, option, p, pre, section, table, td, th, tr, ul"
)
_HIDING_STYLE = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    text: str
    hidden_text: str
    links: list[str]
    images: int


def read_html(markup: str) -> Page:
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser  # noqa: PLC0415

    tree = LexborHTMLParser(" ".join(markup.split()), options=LexborDocumentOptions.WO_EVENTS)
    links = [node.attrs.sget("href") or node.attrs.sget("action") for node in tree.css("a[href], area[href], form")]
    images = len(tree.css("img"))
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose(recursive=False)
    for node in tree.css(_BREAKS):
        node.insert_before("\n")
        node.insert_after("\n")
    lines = (" ".join(line.split()) for line in tree.text().split("\n"))
    return Page("\n".join(filter(None, lines)), "", links, images)

"""HTML, reduced to what a reader sees.

Tags are read in one pass and no tree is built: a conforming parser takes quadratic time on deep nesting, which any
sender can write.
"""

import html
import re
from dataclasses import dataclass, field

from moderation.engine.limits import MAX_HTML_TAGS, MAX_PART_LENGTH

# Each branch also ends at the end of the input, as in a browser, so nothing is ever scanned twice.
_MARKUP = re.compile(
    r"""<(?:
        (?i:(script|style|title))(?=[\s/>]) (?:[^<]++|<(?!/(?i:\1)[\s/>]))*+ [^>]*+
      | (/?[a-zA-Z][^\s/>]*+) ([^>=]*+ (?:=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+) [^>=]*+)*+)
      | !--(?:-?(?=>) | (?:[^-]++|-(?!-!?>))*+ [^>]*+)
      | [!?/][^>]*+
    )>?""",
    re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_HIDING_HINT = re.compile(r"y\s*:\s*(?:none|0)|ze\s*:\s*0")
_HIDES_ALL = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d]))", re.I)
_HIDES_OWN_TEXT = re.compile(r"font-size\s*:\s*0(?![.\d])", re.IGNORECASE)
_LONG_REFERENCE = re.compile(r"&#(?=\d{9})0*(\d{1,8})\d*")
_BREAK = "\0"  # no mail text holds one, and it outlives the collapsing of white space
_BLOCKS = (
    "address article aside blockquote br caption center dd div dl dt fieldset figure footer form h1 h2 h3 h4 h5 h6 "
    "header hr li main nav ol option p pre section table tr ul"
)
_GAPS = {slash + tag: _BREAK for tag in _BLOCKS.split() for slash in ("", "/")} | {"td": " ", "th": " "}
_TARGETS = {"a": "href", "area": "href", "base": "href", "form": "action", "iframe": "src", "frame": "src"}
_EMPTY_TAGS = frozenset(["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"])
_MAX_ATTRIBUTES_LENGTH = 10_000


@dataclass(slots=True)
class Page:
    text: str = ""
    hidden_text: str = ""
    links: list[str] = field(default_factory=list)
    has_images: bool = False
    tags: int = 0
    length: int = 0  # of the text, before white space is collapsed
    is_whole: bool = True


def read_html(markup: str, max_tags: int = MAX_HTML_TAGS) -> Page:
    pieces = _MARKUP.split(markup, max(max_tags, 1))
    page = Page(tags=len(pieces) // 4)
    if page.tags >= max_tags:
        pieces[-1], page.is_whole = "", False
    shown, hidden = [pieces[0]], []
    output, hiding_tag, depth = shown, "", 0
    for name, attributes, text in zip(pieces[2::4], pieces[3::4], pieces[4::4], strict=True):
        if name is None:
            output.append(text)
            continue
        name = name.lower()
        if depth:
            depth += (name == hiding_tag) - (name == f"/{hiding_tag}")
        elif attributes and name not in _EMPTY_TAGS and _may_hide(attributes):
            style = _attribute(attributes, "style") or ""
            if _HIDES_ALL.search(style) or _attribute(attributes, "hidden") is not None:
                output, hiding_tag, depth = hidden, name, 1
            elif _HIDES_OWN_TEXT.search(style):  # layouts set it on a box and a size again on what is inside
                hidden.append(text + _BREAK)
                text = ""
        if name in _GAPS:
            output.append(_GAPS[name])
        elif name in _TARGETS and (target := _attribute(attributes, _TARGETS[name])):
            page.links.append(_unescape(target).strip())
        elif name == "img":
            page.has_images = True
        if output is hidden and not depth:
            hidden.append(_BREAK)
            output = shown
        output.append(text)
    texts = ["".join(shown), "".join(hidden)]
    page.length = sum(map(len, texts))
    page.is_whole &= page.length <= MAX_PART_LENGTH
    page.text, page.hidden_text = (_lines(text[:MAX_PART_LENGTH]) for text in texts)
    return page


def _attribute(attributes: str, wanted: str) -> str | None:
    for name, double, single, bare in _ATTRIBUTE.findall(attributes, 0, _MAX_ATTRIBUTES_LENGTH):
        if name.lower() == wanted:
            return str(double or single or bare)
    return None


def _may_hide(attributes: str) -> bool:
    """A quick look that spares most tags the parsing of their attributes."""
    lowered = attributes.lower()
    return "hidden" in lowered or (":" in lowered and bool(_HIDING_HINT.search(lowered)))


def _unescape(text: str) -> str:
    # Leading zeros are valid in any number, but int() refuses thousands of digits.
    return html.unescape(_LONG_REFERENCE.sub(r"&#\1", text)) if "&" in text else text


def _lines(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, " ".join(_unescape(text).split()).split(_BREAK))))

"""HTML, reduced to what a reader sees.

Tags are read in one pass and no tree is built: a conforming parser takes quadratic time on deep nesting, which any
sender can write.
"""

import html
import re
from dataclasses import dataclass

from moderation.engine.limits import MAX_BODY_LENGTH, MAX_HTML_TAGS

# Each branch also ends at the end of the input, as in a browser, so nothing is ever scanned twice.
_COMMENT = r"(?:[^-]++|-(?!-!?>))*+"
_MARKUP = re.compile(
    rf"""<(?:
        (?i:(script|style|title|textarea|xmp))(?=[\s/>]) [^>]*+>? ((?:[^<]++|<(?!/(?i:\1)[\s/>]))*+) [^>]*+
      | (/?[a-zA-Z][^\s/>]*+) ([^>=]*+ (?:=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+) [^>=]*+)*+)
      | !--(?:-?(?=>) | (?:\[if[^\]>]*+\]>({_COMMENT}) | {_COMMENT}) [^>]*+)
      | [!?/][^>]*+
    )>?""",
    re.VERBOSE | re.ASCII,
)
_STRIDE = _MARKUP.groups + 1
_VALUE = r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+)"""
_ATTRIBUTES = {
    name: re.compile(rf"(?:[\s=/]++|(?!{name}(?![^\s=/]))[^\s=/]++(?:{_VALUE})?)*+{name}({_VALUE})?", re.IGNORECASE)
    for name in ("href", "action", "src", "style", "hidden")
}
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


@dataclass(frozen=True, slots=True)
class Page:
    text: str
    hidden_text: str
    links: list[str]
    has_images: bool
    tags: int
    length: int  # of its texts and links as written; what lies past MAX_BODY_LENGTH is left out


def read_html(markup: str) -> Page:
    """What lies past MAX_HTML_TAGS is left out."""
    pieces = _MARKUP.split(markup, MAX_HTML_TAGS)
    tags = len(pieces) // _STRIDE
    if tags == MAX_HTML_TAGS:
        pieces[-1] = ""
    shown, hidden, for_outlook, links = [pieces[0]], [], [], []
    output, hiding_tag, depth, has_images = shown, "", 0, False
    for literal_tag, literal, name, attributes, conditional, text in zip(*[iter(pieces[1:])] * _STRIDE, strict=True):
        if name is None:
            if conditional:
                for_outlook.append(conditional)
            elif literal and literal_tag.lower() in ("textarea", "xmp"):
                output.append(literal)
            output.append(text)
            continue
        name = name.lower()
        if depth:
            depth += (name == hiding_tag) - (name == f"/{hiding_tag}")
            if not depth:
                hidden.append(_BREAK)
                output = shown
        elif attributes and name not in _EMPTY_TAGS and _may_hide(attributes):
            style = _attribute(attributes, "style") or ""
            if _HIDES_ALL.search(style) or _attribute(attributes, "hidden") is not None:
                output, hiding_tag, depth = hidden, name, 1
            elif _HIDES_OWN_TEXT.search(style):  # layouts set it on a box, and a size again on what is inside
                hidden.append(text + _BREAK)
                text = ""
        if name in _GAPS:
            output.append(_GAPS[name])
        elif name in _TARGETS and (target := _attribute(attributes, _TARGETS[name])):
            links.append(target)
        elif name == "img":
            has_images = True
        output.append(text)
    texts = ["".join(shown), "".join(hidden), "".join(for_outlook), _BREAK.join(links)]
    length = sum(map(len, texts))
    seen, unseen, outlook, targets = (text[:MAX_BODY_LENGTH] for text in texts)
    unseen += _BREAK + _MARKUP.sub("", outlook)
    return Page(_lines(seen), _lines(unseen), _lines(targets).splitlines(), has_images, tags, length)


def _attribute(attributes: str, name: str) -> str | None:
    found = _ATTRIBUTES[name].match(attributes)
    return found and (found[1] or "").lstrip().removeprefix("=").strip().strip("\"'")


def _may_hide(attributes: str) -> bool:
    """A quick look that spares most tags the parsing of their attributes."""
    lowered = attributes.lower()
    return "hidden" in lowered or (":" in lowered and bool(_HIDING_HINT.search(lowered)))


def _unescape(text: str) -> str:
    # Leading zeros are valid in any number, but int() refuses thousands of digits.
    return html.unescape(_LONG_REFERENCE.sub(r"&#\1", text.replace("&nbsp;", " "))) if "&" in text else text


def _lines(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, " ".join(_unescape(text).split()).split(_BREAK))))

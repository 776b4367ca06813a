"""HTML, reduced to what a reader sees.

Tags are read in one pass and no tree is built: a conforming parser takes quadratic time on deep nesting, which any
sender can write.
"""

import html
import re
from dataclasses import dataclass

from moderation.engine.limits import MAX_BODY_LENGTH, MAX_HTML_TAGS

# Each branch also ends at the end of the input, as in a browser, so nothing is ever scanned twice.
# The first one looks ahead to spare short and closing tags its list of names.
_COMMENT = r"(?:[^-]++|-(?!-!?>))*+"
_MARKUP = re.compile(
    rf"""<(?:
        (?=\w\w\w) (?i:(script|style|title|textarea|xmp|plaintext|iframe|noembed|noframes))(?=[\s/>])
        ([^>]*+)>? ((?:[^<]++|<(?!/(?i:\1)[\s/>]))*+) [^>]*+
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
    for name in ("href", "action", "src", "alt", "type", "value", "style", "hidden")
}
_HIDING_HINT = re.compile(r"y\s*:\s*(?:none|\.?0)|ze\s*:\s*(?:[0.]|1p)|/\*|&#")
_STYLE_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|opacity|font-size)\s*+:\s*+([\w.%-]++)(\s*+!)?")
_TRANSPARENT = re.compile(r"0++%?|0*+\.0\d*+")
_TINY = re.compile(r"0++(?:\.0++)?[a-z%]*+|(?:1|0*+\.\d++)p[xt]")
_MAX_STYLE_LENGTH = 10_000
_TEXT_TAG = re.compile(r"<[a-zA-Z]\w*+[\s/>]")
_LONG_REFERENCE = re.compile(r"&#(?=\d{9})0*(\d{1,8})\d*")
_BREAK = "\0"  # no mail text holds one, and it outlives the collapsing of white space
_BLOCKS = (
    "address article aside blockquote br caption center dd div dl dt fieldset figure footer form h1 h2 h3 h4 h5 h6 "
    "header hr li main nav ol option p pre section table tr ul"
)
_GAPS = {slash + tag: _BREAK for tag in _BLOCKS.split() for slash in ("", "/")} | {"td": " ", "th": " "}
_TARGETS = {"a": "href", "area": "href", "base": "href", "form": "action", "frame": "src"}
_CAPTIONS = {"img": "alt", "input": "value"}
_EMPTY_TAGS = frozenset(["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"])


@dataclass(frozen=True, slots=True)
class Page:
    text: str
    hidden_text: str
    asides: str  # what only some clients show, such as an image's description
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
    shown, hidden, asides, links = [pieces[0]], [], [], []
    fragments = []  # of markup that only some clients obey
    output, hiding_tag, depth, has_images = shown, "", 0, False
    marks = zip(*[iter(pieces[1:])] * _STRIDE, strict=True)
    for literal_tag, literal_attributes, literal, name, attributes, conditional, text in marks:
        if name is None:
            if conditional:
                fragments.append(conditional)
            elif literal_tag:
                literal_tag = literal_tag.lower()
                if literal_tag in ("textarea", "xmp", "plaintext"):
                    output.append(literal)
                elif _may_be_shown(literal_tag, literal_attributes, literal):
                    fragments.append(literal)
                if target := _attribute(literal_attributes, "src"):
                    links.append(target)
            output.append(text)
            continue
        name = name.lower()
        gap = _GAPS.get(name)
        if depth:
            depth += (name == hiding_tag) - (name == f"/{hiding_tag}")
            if not depth:
                hidden.append(_BREAK)
                output, gap = shown, None
        elif attributes and _may_hide(attributes):
            hides_all, hides_own_text = _hiding(attributes)
            if name in _EMPTY_TAGS:
                gap = None if hides_all else gap
            elif hides_all:
                output, hiding_tag, depth = hidden, name, 1
            elif hides_own_text:  # layouts set a size of 0 on a box, and a size again on what is inside
                hidden.append(text + _BREAK)
                text = ""
        if gap:
            output.append(gap)
        elif name in _TARGETS and (target := _attribute(attributes, _TARGETS[name])):
            links.append(target)
        elif name in _CAPTIONS:
            has_images |= name == "img"
            asides.append(_caption(name, attributes))
        output.append(text)
    length = sum(map(len, fragments))
    if length <= MAX_BODY_LENGTH:
        asides += (_MARKUP.sub("", fragment) for fragment in fragments)
    texts = ["".join(shown), "".join(hidden), _BREAK.join(asides), _BREAK.join(links)]
    length += sum(map(len, texts))
    seen, unseen, aside, targets = (_lines(text[:MAX_BODY_LENGTH]) for text in texts)
    return Page(seen, unseen, aside, targets.splitlines(), has_images, tags, length)


def _caption(tag: str, attributes: str) -> str:
    is_hidden_field = tag == "input" and (_attribute(attributes, "type") or "").lower() == "hidden"
    return "" if is_hidden_field else _attribute(attributes, _CAPTIONS[tag]) or ""


def _may_be_shown(tag: str, attributes: str, content: str) -> bool:
    """Sanitizers drop frames but keep their content; and inside SVG, markup or a closing slash ends the others."""
    return tag not in ("script", "style", "title") or attributes.endswith("/") or bool(_TEXT_TAG.search(content))


def _hiding(attributes: str) -> tuple[bool, bool]:
    """Whether an element hides all that is in it, and whether it hides its own text."""
    style = _STYLE_COMMENT.sub("", _unescape((_attribute(attributes, "style") or "")[:_MAX_STYLE_LENGTH])).lower()
    # Of two declarations the later counts, unless only the earlier is !important.
    rules = {name: value for name, value, _ in sorted(_DECLARATION.findall(style), key=lambda rule: bool(rule[2]))}
    display = rules.get("display", "" if _attribute(attributes, "hidden") is None else "none")
    is_unseen = display == "none" or rules.get("visibility") == "hidden"
    is_transparent = _TRANSPARENT.fullmatch(rules.get("opacity", ""))
    return is_unseen or bool(is_transparent), bool(_TINY.fullmatch(rules.get("font-size", "")))


def _attribute(attributes: str, name: str) -> str | None:
    found = _ATTRIBUTES[name].match(attributes) if name in attributes.lower() else None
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

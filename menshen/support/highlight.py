from collections.abc import Iterable
from itertools import pairwise

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe


def highlight(text: str, spans: Iterable[tuple[int, int, str]]) -> SafeString:
    """`text`, escaped, with each (start, end, CSS class) span in a <mark>. Spans may overlap."""
    changes: dict[int, list[tuple[str, int]]] = {0: [], len(text): []}
    for start, end, name in spans:
        changes.setdefault(start, []).append((name, 1))
        changes.setdefault(end, []).append((name, -1))
    depth: dict[str, int] = {}
    pieces = []
    for start, end in pairwise(sorted(changes)):
        for name, step in changes[start]:
            depth[name] = depth.get(name, 0) + step
        classes = " ".join(name for name, count in depth.items() if count)
        piece = text[start:end]
        pieces.append(format_html('<mark class="{}">{}</mark>', classes, piece) if classes else escape(piece))
    return mark_safe("".join(pieces))

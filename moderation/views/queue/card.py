"""One item, as a reviewer sees it."""

from collections import defaultdict
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from menshen.support.highlight import highlight
from moderation.engine.waves.differences import compare
from moderation.models import Message, QueueItem, Reason
from moderation.services.claims import Claim, wave_size
from moderation.services.evidence import hit_spans, precedents_of, record_of
from moderation.services.scenes import served_scene
from moderation.services.waves import pass_spreads_to

MAX_LISTED_HITS = 12
PIECES = {"same": "{}", "added": "<ins>{}</ins>", "removed": "<del>{}</del>"}


@dataclass(frozen=True, slots=True)
class Row:
    """Members of the wave that have the same text, and nothing else to tell them apart."""

    ids: str
    count: int
    differences: SafeString | None  # none if it is the first member's text
    sender: str
    note: str
    follows_pass: bool


def render_card(claim: Claim, categories: dict[str, str]) -> str:
    item, message = claim.item, claim.item.message
    verdict, served = message.verdict, served_scene(item.scene_id)
    assert verdict
    # An audit measures the machine, so the reviewer is not told what it thought.
    is_audit = item.reason == Reason.AUDIT
    hits = () if is_audit else verdict.hits
    clues = served.scorer.clues(message.text) if served.scorer and not is_audit else []
    spans = [(clue.start, clue.end, "clue-spam" if clue.weight > 0 else "clue-ham") for clue in clues]
    words = {hit.word: (hit, categories.get(hit.category, hit.category)) for hit in hits}
    rows = _rows(message, claim.members)
    context = {
        "item": item,
        "message": message,
        "scene": served.scene,
        "verdict": None if is_audit else verdict,
        "text": highlight(message.text, [] if is_audit else hit_spans(message) + spans),
        "hits": list(words.values())[:MAX_LISTED_HITS],
        "has_clues": bool(clues),
        "category_name": categories.get(item.category, item.category),
        "rows": rows,
        "all_follow_pass": all(row.follows_pass for row in rows),
        "shown": len(claim.members),
        "unshown": wave_size(item) - 1 - len(claim.members),
        "record": record_of(message, {member.pk for member in claim.members}),
        "precedents": [(past, categories.get(past.category, past.category)) for past in precedents_of(item)],
    }
    return render_to_string("queue/card.html", context)


def _rows(first: Message, members: list[QueueItem]) -> list[Row]:
    passable = pass_spreads_to(first, [member.message for member in members])
    alike: defaultdict[tuple[str, str, str, bool], list[str]] = defaultdict(list)
    for member in members:
        message = member.message
        sender = message.mail.sender if hasattr(message, "mail") else ""
        alike[message.text, sender, member.note, member.pk in passable].append(member.pk.hex)
    return [
        Row(" ".join(ids), len(ids), _differences(first.text, text), sender, note, follows_pass)
        for (text, sender, note, follows_pass), ids in alike.items()
    ]


def _differences(first: str, text: str) -> SafeString | None:
    if text == first:
        return None
    return mark_safe("".join(format_html(PIECES[piece.kind], piece.text) for piece in compare(first, text)))

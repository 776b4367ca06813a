from django import template
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from lexicon.models import EntryAction
from menshen.support.highlight import highlight
from moderation.engine.backtest import Example
from moderation.engine.verdict import DETECTOR, Hit
from moderation.models import Action

register = template.Library()
KIND_NAMES = {
    "exact": _("exact"),
    "case": _("letter case"),
    "width": _("width"),
    "traditional": _("traditional form"),
    "noise": _("noise"),
    "stutter": _("stutter"),
    "digits": _("digit form"),
    "confusable": _("confusable letter"),
    "leet": _("leet"),
    "homophone": _("sound-alike"),
    "lookalike": _("look-alike"),
    "pinyin": _("pinyin"),
    "initials": _("initials"),
    "split": _("split character"),
    "emoji": _("emoji"),
    "variant": _("variant"),
    "detector": _("detector"),
}
ACTION_NAMES = dict(Action.choices + EntryAction.choices)
DETECTOR_NAMES = {"link": _("Links"), "phone": _("Phone numbers"), "qq": _("QQ numbers"), "wechat": _("WeChat handles")}
DECIDER_NAMES = {
    "lexicon": _("The lexicon"),
    "detector": _("A detector"),
    "lgdnbf": _("The model's first layer"),
    "stacker": _("The model's second layer"),
    "reviewer": _("An earlier decision on the same text"),
    "allow_list": _("A sender rule"),
    "block_list": _("A sender rule"),
    "limit": _("It was too large to read in full"),
    "error": _("It could not be judged; the log has the cause"),
    "damaged_model": _("The scene's model is damaged"),
}


@register.filter
def kind_name(kind: str) -> str:
    return str(KIND_NAMES.get(kind, kind))


@register.filter
def action_name(action: str) -> str:
    return str(ACTION_NAMES.get(action, action))


@register.filter
def decider_name(decided_by: str) -> str:
    return str(DECIDER_NAMES.get(decided_by, decided_by))


@register.filter
def hit_name(hit: Hit) -> str:
    return str(DETECTOR_NAMES.get(hit.word, hit.word)) if hit.kind == DETECTOR else hit.word


@register.filter
def name_in(code: str, names: dict[str, str]) -> str:
    return names.get(code, code)


@register.filter
def marked(example: Example) -> SafeString:
    text, start, end = example
    return highlight(text, [(start, end, "hit")])


@register.filter
def percent(share: float | None, digits: int = 2) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "—"


@register.filter
def whole(number: float) -> str:
    """Grouped in threes in every language, as the figures beside it are."""
    return f"{round(number):,}"


@register.filter
def exact_percent(share: float) -> str:
    return f"{share * 100:g}%"


@register.filter
def factor(distance: float) -> str:
    return f"{distance:.2f}".replace("inf", "∞")

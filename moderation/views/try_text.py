"""Type a text; see its hits, and why each near-hit was dropped. Stores nothing."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from lexicon.engine import NearHit
from lexicon.services.entries import category_names
from lexicon.services.versions import live_lexicon
from menshen.support.highlight import highlight
from menshen.support.pages import needs, render_page
from moderation.engine.text import digest, storable
from moderation.models import DEFAULT_SCENE, Action, Scene
from moderation.services.judging import judge
from moderation.services.scenes import served_scene

MAX_LENGTH = 10_000
SHOWN = 200
REASONS = {
    "inside_word": _("It is part of a longer word or number"),
    "boundary": _("It lies across a word boundary"),
    "implausible": _("What was written is likelier than a disguise"),
    "allowed": _("It is inside an allowed phrase"),
    "requires": _("None of the words that it requires is near"),
    "unless": _("A word that cancels it is near"),
    "scene": _("The entry is limited to other scenes"),
}


class TextForm(forms.Form):
    text = forms.CharField(
        label=_("Text"),
        max_length=MAX_LENGTH,
        strip=False,
        widget=forms.Textarea(attrs={"class": "ms-input", "rows": 4, "autofocus": True}),
    )
    scene = forms.ModelChoiceField(
        Scene.objects.all(), label=_("Scene"), initial=DEFAULT_SCENE, widget=forms.Select(attrs={"class": "ms-input"})
    )


@needs("lexicon.view_entry")
def test_box(request: HttpRequest) -> HttpResponse:
    form = TextForm(request.POST or None)
    result = _try(storable(form.cleaned_data["text"]), form.cleaned_data["scene"].slug) if form.is_valid() else {}
    return render_page(request, "lexicon/test_box.html", _("Test box"), form=form, **result)


def _try(text: str, scene: str) -> dict[str, Any]:
    lexicon = live_lexicon.refresh()  # an editor comes here straight from saving
    [verdict] = judge([text], [digest(text)], [served_scene(scene)])
    near_hits = lexicon.matcher.explain(text) + [
        NearHit(hit.word, hit.start, hit.end, hit.kind, "scene", ", ".join(lexicon.entries[hit.word].scenes))
        for hit in lexicon.matcher.find(text)
        if not lexicon.applies(hit.word, scene)
    ]
    return {
        "verdict": verdict,
        "action": Action(verdict.action),
        "marked_text": highlight(text, [(hit.start, hit.end, "hit") for hit in verdict.hits]),
        "hits": verdict.hits[:SHOWN],
        "categories": category_names(),
        "near_hits": [(near, text[near.start : near.end], REASONS[near.reason]) for near in near_hits[:SHOWN]],
    }

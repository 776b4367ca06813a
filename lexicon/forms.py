import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextareaWidget

from lexicon.engine.files.word_cells import LIST_SEPARATORS
from lexicon.engine.snapshot import Listing
from lexicon.models import AllowedPhrase, Entry
from lexicon.services.entries import check_listing, check_unlisted, check_words
from menshen.support.errors import Refusal

WORD_LISTS = ("requires", "unless", "variants")
SEPARATOR = re.compile(f"[{LIST_SEPARATORS}]")


class EntryForm(forms.ModelForm):
    """After validation, `listing` is the entry that it describes. The admin fills in the scenes to choose from."""

    scenes = forms.MultipleChoiceField(
        label=_("Scenes"),
        required=False,
        help_text=_("Choose none to use it in every scene."),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )
    listing: Listing

    class Meta:
        model = Entry
        fields = ["word", "category", "action", *WORD_LISTS, "scenes", "exact", "enabled", "note"]
        widgets = {name: UnfoldAdminTextareaWidget(attrs={"rows": 2}) for name in (*WORD_LISTS, "note")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["scenes"] = self.instance.scenes.split()

    def clean_note(self) -> str:
        return self.cleaned_data["note"].replace("\r\n", "\n")  # or an export would upload as a change

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        lists = {name: self._words(name) for name in WORD_LISTS}
        self.listing = Listing(**{**data, **lists, "category": data["category"].code, "scenes": tuple(data["scenes"])})
        data["scenes"] = "\n".join(data["scenes"])
        try:
            check_listing(self.listing)
            check_unlisted(data["word"], replacing=self.instance.pk)
        except Refusal as refusal:
            self.add_error(refusal.field, str(refusal))

    def _words(self, name: str) -> tuple[str, ...]:
        # A line that was stored stays whole: an import may have put a comma in it on purpose.
        stored = getattr(self.instance, name).split("\n")
        lines = self.cleaned_data[name].splitlines()
        words = (word.strip() for line in lines for word in ([line] if line in stored else SEPARATOR.split(line)))
        return tuple(dict.fromkeys(filter(None, words)))


class PhraseForm(forms.ModelForm):
    class Meta:
        model = AllowedPhrase
        fields = ["phrase"]

    def clean_phrase(self) -> str:
        phrase = self.cleaned_data["phrase"]
        try:
            check_words([phrase], "phrase")
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return phrase

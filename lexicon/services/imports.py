"""Word lists into the lexicon and out of it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import translation

from lexicon.engine.files.word_lists import WordRow, read_words, write_words
from lexicon.engine.folding import fold_text
from lexicon.engine.snapshot import Difference, Listing
from lexicon.models import Category, Entry, EntryAction
from lexicon.models.entries import DEFAULT_CATEGORY
from lexicon.models.versions import Edit
from lexicon.services.entries import check_listing, put_entries, put_phrases
from lexicon.services.versions import edited_snapshot, editing, listings
from menshen.support.errors import Refusal

FIELDS = ("category", "action", "requires", "unless", "variants", "scenes", "exact", "enabled", "note")


@dataclass(frozen=True)
class Plan:
    """What an import would do."""

    new: list[Listing]
    changed: list[Difference]
    unchanged: int
    without_action: list[Listing]  # those of `new` whose action the import does not name

    @property
    def written(self) -> list[Listing]:
        return [*self.new, *(change.after for change in self.changed if isinstance(change.after, Listing))]


def with_defaults(rows: Iterable[WordRow], *, category: str | None, action: str | None) -> list[WordRow]:
    """`rows`, with the import's own category and action where the file gives none."""
    if not category and not action:
        return list(rows)
    return [
        replace(row, category=row.category or category or None, action=row.action or action or None) for row in rows
    ]


def plan_import(rows: Iterable[WordRow], observed: Collection[str] = ()) -> Plan:
    """A listed word takes the fields given and keeps the rest. A new one starts as `review` unless `observed`."""
    listed = {fold_text(entry.word): entry for entry in edited_snapshot().entries}
    new, changed, without_action, unchanged = [], [], [], 0
    for folded, (row, fields) in _merge_repeats(rows).items():
        before = listed.get(folded)
        start = EntryAction.OBSERVE if row.word in observed else EntryAction.REVIEW
        after = msgspec.structs.replace(before or Listing(row.word, DEFAULT_CATEGORY, start.value), **fields)
        try:
            check_listing(after)
        except Refusal as refusal:
            raise Refusal(f"{row.where}: {refusal}") from None
        if before is None:
            new.append(after)
            if "action" not in fields:
                without_action.append(after)
        elif after != before:
            changed.append(Difference(before.word, before, after))
        else:
            unchanged += 1
    return Plan(new, changed, unchanged, without_action)


def import_words(rows: Sequence[WordRow], observed: Collection[str], *, source: str, author: User | None) -> Plan:
    with editing(Edit.IMPORT, source, author=author):
        plan = plan_import(rows, observed)
        put_entries(plan.written)
    return plan


def load_starter_lexicon() -> int:
    """Add those of the starter lexicon's words and allowed phrases that are missing. Returns the words added."""
    starter = files("lexicon") / "starter"
    with (starter / "entries.csv").open("rb") as stream:
        rows = read_words("entries.csv", stream)
    with editing(Edit.STARTER, author=None):
        new = plan_import(rows).new
        put_entries(new)
        put_phrases((starter / "allowed.txt").read_text(encoding="utf-8").splitlines())
    return len(new)


def export_words(entries: QuerySet[Entry], file_format: Literal["txt", "csv", "xlsx"]) -> bytes:
    rows = (WordRow(entry.word, **{name: getattr(entry, name) for name in FIELDS}) for entry in listings(entries))
    return write_words(rows, file_format)


def category_coder() -> Callable[[str], str]:
    """Gives a category's code for that code or its name in any language. An unknown one keeps its first spelling."""

    def key(name: str) -> str:
        return fold_text(name.rstrip(".。"))

    categories = list(Category.objects.all())
    codes: dict[str, str] = {}
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            codes |= {key(str(category)): category.code for category in categories}
    codes |= {key(category.code): category.code for category in categories}
    return cache(lambda name: codes.setdefault(key(name), name))


def _merge_repeats(rows: Iterable[WordRow]) -> dict[str, tuple[WordRow, dict[str, Any]]]:
    """Each distinct word's first row, and the fields that its rows give."""
    code_of = category_coder()
    merged: dict[str, tuple[WordRow, dict[str, Any]]] = {}
    for row in rows:
        given = {name: value for name in FIELDS if (value := getattr(row, name)) is not None}
        if "category" in given:
            given["category"] = code_of(given["category"] or DEFAULT_CATEGORY)
        first, fields = merged.setdefault(fold_text(row.word), (row, given))
        for name, value in given.items():
            if fields.setdefault(name, value) != value:
                raise Refusal(f"{row.where}: {row.word!r} is also at {first.where}, with another {name}; keep one.")
    return merged

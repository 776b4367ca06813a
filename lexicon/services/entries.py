"""Changing entries and allowed phrases. Each function publishes at most one version."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from lexicon.engine import check_word
from lexicon.engine.folding import fold_text
from lexicon.engine.snapshot import Listing, differences
from lexicon.models import AllowedPhrase, Category, Entry, LexiconVersion
from lexicon.models.entries import MAX_CATEGORY_LENGTH
from lexicon.models.versions import Edit
from lexicon.services.versions import LISTING_COLUMNS, edited_snapshot, editing, read_snapshot
from menshen.support.database import insert_rows, stored_now, update_rows
from menshen.support.errors import Refusal

MAX_RULE_WORDS = 200


def category_names() -> dict[str, str]:
    """By code. Oldest first, so that a new category moves no reviewer's keys."""
    return {category.code: str(category) for category in Category.objects.order_by("pk")}


def check_words(words: Sequence[str], field: str) -> None:
    if len(words) > MAX_RULE_WORDS:
        raise Refusal(_("At most %(limit)s words fit here.") % {"limit": MAX_RULE_WORDS}, field=field)
    for word in words:
        try:
            check_word(word)
        except ValueError as error:
            raise Refusal(str(error), field=field) from None
        if "\n" in word or "\0" in word:
            raise Refusal(_("A word cannot hold a line break or a NUL."), field=field)


def check_listing(entry: Listing) -> None:
    check_words([entry.word], "word")
    for field in ("requires", "unless", "variants"):
        check_words(getattr(entry, field), field)
    if not 0 < len(entry.category) <= MAX_CATEGORY_LENGTH or not entry.category.isprintable():
        problem = _("A category must have 1 to %(limit)s visible characters.") % {"limit": MAX_CATEGORY_LENGTH}
        raise Refusal(problem, field="category")


def check_unlisted(word: str, *, replacing: int | None = None) -> None:
    if twin := Entry.objects.filter(folded=fold_text(word)).exclude(pk=replacing or 0).first():
        raise Refusal(_("This word is already listed, as %(word)s.") % {"word": twin}, code="conflict", field="word")


def save_entry(entry: Listing, *, replacing: int | None = None, author: User | None) -> Entry:
    """Add `entry`, or put it in the place of the entry whose id is `replacing`."""
    check_listing(entry)
    folded = fold_text(entry.word)
    with editing(Edit.CHANGE if replacing else Edit.ADD, entry.word, author=author):
        check_unlisted(entry.word, replacing=replacing)
        if replacing and not Entry.objects.filter(pk=replacing).update(folded=folded):
            raise Refusal(_("This entry was deleted."), code="not_found")
        put_entries([entry])
        return Entry.objects.get(folded=folded)


def update_entries(entries: QuerySet[Entry], *, author: User | None, **fields: Any) -> int:
    with editing(Edit.CHANGE, ", ".join(f"{name} = {value}" for name, value in fields.items()), author=author):
        return entries.update(**fields)


def delete_entries(entries: QuerySet[Entry], *, author: User | None) -> None:
    with editing(Edit.DELETE, author=author):
        entries.delete()


def save_phrase(phrase: str, *, replacing: int | None = None, author: User | None) -> AllowedPhrase:
    """Allow `phrase`. One that is already allowed stays as it is."""
    check_words([phrase], "phrase")
    with editing(Edit.ALLOW, phrase, author=author):
        if replacing:
            AllowedPhrase.objects.filter(pk=replacing).delete()
        return AllowedPhrase.objects.get_or_create(
            folded=fold_text(phrase), defaults={"phrase": phrase, "pk": replacing}
        )[0]


def delete_phrases(phrases: QuerySet[AllowedPhrase], *, author: User | None) -> None:
    with editing(Edit.DISALLOW, author=author):
        phrases.delete()


def roll_back(version: LexiconVersion, *, author: User | None) -> None:
    """Make the entries and allowed phrases what they were in `version`, and publish that as a new version."""
    target = read_snapshot(version)
    with editing(Edit.ROLL_BACK, str(version), author=author):
        changes = list(differences(edited_snapshot(), target))
        removed = [change.before for change in changes if change.after is None]
        for words in batched((gone.word for gone in removed if isinstance(gone, Listing)), 2000):
            Entry.objects.filter(folded__in=map(fold_text, words)).delete()
        AllowedPhrase.objects.filter(phrase__in=[gone for gone in removed if isinstance(gone, str)]).delete()
        put_entries([change.after for change in changes if isinstance(change.after, Listing)])
        put_phrases(change.after for change in changes if isinstance(change.after, str))


def put_entries(entries: Sequence[Listing]) -> None:
    """Write checked entries over those with the same folded word, or as new ones. Call it inside `editing`."""
    Category.objects.bulk_create([Category(code=code) for code in {e.category for e in entries}], ignore_conflicts=True)
    now = stored_now()
    for chunk in batched(entries, 2000):
        rows = {fold_text(entry.word): _row(entry) for entry in chunk}
        listed = dict(Entry.objects.filter(folded__in=rows).values_list("folded", "pk"))
        update_rows(Entry, LISTING_COLUMNS, [(*rows[folded], pk) for folded, pk in listed.items()])
        new = ((*row, folded, now) for folded, row in rows.items() if folded not in listed)
        insert_rows(Entry, (*LISTING_COLUMNS, "folded", "created_at"), new)


def put_phrases(phrases: Iterable[str]) -> None:
    """Add checked phrases that are not allowed yet. Call it inside `editing`."""
    new = [AllowedPhrase(phrase=phrase, folded=fold_text(phrase)) for phrase in phrases]
    AllowedPhrase.objects.bulk_create(new, ignore_conflicts=True)


def _row(entry: Listing) -> tuple[Any, ...]:
    lists = ("\n".join(words) for words in (entry.requires, entry.unless, entry.variants, entry.scenes))
    return entry.word, entry.category, entry.action, *lists, entry.exact, entry.enabled, entry.note

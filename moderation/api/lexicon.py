"""Entries and candidates."""

from typing import Annotated, Any, Literal

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec import UNSET, UnsetType
from rest_framework.request import Request

from lexicon.engine import MAX_WORD_LENGTH
from lexicon.engine.folding import fold_text
from lexicon.engine.snapshot import Listing
from lexicon.models import Candidate, Entry
from lexicon.models.entries import DEFAULT_CATEGORY
from lexicon.services.candidates import Amendment, approve_candidates, reject_candidates
from lexicon.services.entries import MAX_RULE_WORDS, delete_entries, save_entry
from lexicon.services.versions import listings
from menshen.support.database import lock
from menshen.support.errors import Refusal
from moderation.api.base import KeyView
from moderation.api.codec import Json, read_json, read_query
from moderation.api.feedback import CategoryCode
from moderation.api.paging import Cursor, read_one, read_page
from moderation.api.schema import operation
from moderation.engine.text import storable
from moderation.engine.verdict import HitAction
from moderation.models import Scene, Scope
from moderation.services.word_checks import check_scenes

Word = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_WORD_LENGTH)]
Words = Annotated[tuple[Word, ...], msgspec.Meta(max_length=MAX_RULE_WORDS)]
Note = Annotated[str, msgspec.Meta(max_length=2000)]
CandidateState = Literal["pending", "approved", "rejected"]


class NewEntry(msgspec.Struct, forbid_unknown_fields=True):
    word: Word
    category: CategoryCode = DEFAULT_CATEGORY
    action: HitAction = "review"
    requires: Words = ()
    unless: Words = ()
    variants: Words = ()
    scenes: Words = ()
    exact: bool = False
    enabled: bool = True
    note: Note = ""


class EntryChange(msgspec.Struct, forbid_unknown_fields=True):
    word: Word | UnsetType = UNSET
    category: CategoryCode | UnsetType = UNSET
    action: HitAction | UnsetType = UNSET
    requires: Words | UnsetType = UNSET
    unless: Words | UnsetType = UNSET
    variants: Words | UnsetType = UNSET
    scenes: Words | UnsetType = UNSET
    exact: bool | UnsetType = UNSET
    enabled: bool | UnsetType = UNSET
    note: Note | UnsetType = UNSET


class EntryItem(NewEntry, kw_only=True):
    id: int
    note: str = ""


class EntryPage(msgspec.Struct):
    results: list[EntryItem]
    next: int
    more: bool


class EntryQuery(Cursor):
    word: Annotated[str, msgspec.Meta(max_length=MAX_WORD_LENGTH, description="Only this word's entry.")] = ""
    category: CategoryCode = ""


class CandidateItem(msgspec.Struct):
    id: int
    kind: str
    word: str
    target: str
    probability: float
    category: str
    action: str
    backtest: dict[str, int]
    state: CandidateState


class CandidatePage(msgspec.Struct):
    results: list[CandidateItem]
    next: int
    more: bool


class CandidateQuery(Cursor):
    state: CandidateState = "pending"


class LexiconView(KeyView):
    scope = Scope.LEXICON

    def save(self, entry: Listing, replacing: int | None = None) -> EntryItem:
        self.check_reach(entry.scenes)
        check_scenes(entry.scenes, set(Scene.objects.values_list("slug", flat=True)))
        return _entry_items(Entry.objects.filter(pk=save_entry(entry, replacing=replacing, author=None).pk))[0]

    def check_reach(self, scenes: tuple[str, ...]) -> None:
        """A key that is limited to scenes changes only what is limited to them too."""
        if self.grant.scenes and not (scenes and set(scenes) <= set(self.grant.scenes)):
            problem = f"This key may change only entries that are limited to: {', '.join(self.grant.scenes)}."
            raise Refusal(problem, code="forbidden", field="scenes")

    def changeable(self, entry_id: int) -> Listing:
        [entry] = listings(Entry.objects.filter(pk=read_one(Entry.objects.all(), entry_id).pk))
        self.check_reach(entry.scenes)
        return entry


class EntriesView(LexiconView):
    @operation(query=EntryQuery, returns=EntryPage)
    def get(self, request: Request) -> Json:
        """List entries."""
        query, entries = read_query(request, EntryQuery), Entry.objects.all()
        if query.word:
            entries = entries.filter(folded=fold_text(storable(query.word)))
        if query.category:
            entries = entries.filter(category__code=storable(query.category))
        page, cursor, more = read_page(entries.only("pk"), query)
        return Json(EntryPage(_entry_items(entries.filter(pk__in=[entry.pk for entry in page])), cursor, more))

    @operation(body=NewEntry, returns=EntryItem, status=201)
    def post(self, request: Request) -> Json:
        """Add an entry. It is live everywhere within seconds."""
        return Json(self.save(Listing(**_given(read_json(request, NewEntry)))), status=201)


class EntryView(LexiconView):
    @operation(returns=EntryItem)
    def get(self, request: Request, entry_id: int) -> Json:
        """Read an entry."""
        return Json(_entry_items(Entry.objects.filter(pk=read_one(Entry.objects.all(), entry_id).pk))[0])

    @operation(body=EntryChange, returns=EntryItem)
    def patch(self, request: Request, entry_id: int) -> Json:
        """Change an entry. Fields that are left out stay as they are."""
        change = _given(read_json(request, EntryChange))
        with transaction.atomic():
            lock("lexicon")
            return Json(self.save(msgspec.structs.replace(self.changeable(entry_id), **change), entry_id))

    @operation(returns=None, status=204)
    def delete(self, request: Request, entry_id: int) -> Json:
        """Delete an entry."""
        self.changeable(entry_id)
        delete_entries(Entry.objects.filter(pk=entry_id), author=None)
        return Json(status=204)


class CandidatesView(LexiconView):
    @operation(query=CandidateQuery, returns=CandidatePage)
    def get(self, request: Request) -> Json:
        """List candidates."""
        query = read_query(request, CandidateQuery)
        page, cursor, more = read_page(Candidate.objects.filter(state=query.state), query)
        return Json(CandidatePage([_candidate_item(candidate) for candidate in page], cursor, more))


class ApprovalView(LexiconView):
    @operation(body=Amendment, returns=CandidateItem)
    def post(self, request: Request, candidate_id: int) -> Json:
        """Approve a candidate. Send `{}`, or the fields to change."""
        self.check_reach(())
        amendment = Amendment(**_given(read_json(request, Amendment)))
        approve_candidates({read_one(Candidate.objects.all(), candidate_id).pk: amendment}, reviewer=None)
        return Json(_decided(candidate_id, "approved"))


class RejectionView(LexiconView):
    @operation(returns=CandidateItem)
    def post(self, request: Request, candidate_id: int) -> Json:
        """Reject a candidate. It is never proposed again."""
        self.check_reach(())
        reject_candidates([read_one(Candidate.objects.all(), candidate_id).pk], reviewer=None)
        return Json(_decided(candidate_id, "rejected"))


def _given(body: msgspec.Struct) -> dict[str, Any]:
    def clean(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(clean, value))
        return storable(value).strip() if isinstance(value, str) else value

    return {name: clean(value) for name, value in msgspec.structs.asdict(body).items() if value is not UNSET}


def _entry_items(entries: QuerySet[Entry]) -> list[EntryItem]:
    fields = NewEntry.__struct_fields__
    ids = dict(entries.values_list("word", "pk"))
    return [
        EntryItem(id=ids[entry.word], **{name: getattr(entry, name) for name in fields})
        for entry in listings(entries.order_by("pk"))
        if entry.word in ids
    ]


def _candidate_item(candidate: Candidate) -> CandidateItem:
    return msgspec.convert(candidate, CandidateItem, from_attributes=True)


def _decided(candidate_id: int, wanted: CandidateState) -> CandidateItem:
    candidate = _candidate_item(read_one(Candidate.objects.all(), candidate_id))
    if candidate.state != wanted:
        raise Refusal(f"This candidate was already {candidate.state}.", code="conflict")
    return candidate

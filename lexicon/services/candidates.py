"""Candidates: proposed by mining or by a reviewer, and live only once a person approves."""

from collections.abc import Mapping, Sequence

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicon.engine.folding import fold_text
from lexicon.engine.snapshot import Listing
from lexicon.models import Candidate, Entry, EntryAction
from lexicon.models.entries import DEFAULT_CATEGORY
from lexicon.models.versions import Edit
from lexicon.services.entries import check_listing, check_unlisted, check_words, put_entries, put_phrases
from lexicon.services.versions import editing, listings
from menshen.support.database import lock
from menshen.support.errors import Refusal

Kind, State = Candidate.Kind, Candidate.State
WORD_KINDS = (Kind.WORD, Kind.DISGUISE)
RULE_FIELDS: dict[str, str] = {Kind.DISGUISE: "variants", Kind.UNLESS: "unless", Kind.REQUIRES: "requires"}
MINED_FIELDS = [
    *("kind", "word", "target", "category", "action", "probability"),
    *("reasons", "backtest", "example_samples", "example_messages"),
]


class Amendment(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a person changes in a candidate while approving it."""

    word: str | None = None
    category: str | None = None
    action: EntryAction | None = None


@transaction.atomic
def replace_mined(mined: Sequence[Candidate]) -> list[Candidate]:
    """Make `mined` the pending mined candidates, and return those of them that nobody has decided or proposed."""
    lock("lexicon")
    by_key: dict[str, Candidate] = {}
    for candidate in mined:
        candidate.key = _key(candidate)
        by_key.setdefault(candidate.key, candidate)
    ours = Candidate.objects.filter(state=State.PENDING, proposed_by=None)
    taken = set(Candidate.objects.exclude(pk__in=ours).values_list("key", flat=True))
    kept = [candidate for key, candidate in by_key.items() if key not in taken]
    # One that is proposed again keeps its id, so a page that was open overnight still works. If it now means
    # something else it gets a new id, so that nobody approves what they have not seen.
    meanings = {(candidate.key, candidate.kind, candidate.target) for candidate in kept}
    stale = [pk for pk, *meaning in ours.values_list("pk", "key", "kind", "target") if tuple(meaning) not in meanings]
    ours.filter(pk__in=stale).delete()
    return Candidate.objects.bulk_create(kept, update_conflicts=True, update_fields=MINED_FIELDS, unique_fields=["key"])


@transaction.atomic
def propose(kind: str, word: str, *, category: str = "", message_id: str, author: User) -> Candidate:
    """A reviewer's own proposal of a word or an allowed phrase, which may reopen a rejected one."""
    lock("lexicon")
    check_words([word], "word")
    fields = {"kind": kind, "word": word, "target": "", "probability": 1, "example_messages": [message_id]}
    fields |= {"proposed_by": author, "state": State.PENDING, "reviewer": None, "decided_at": None}
    if kind == Kind.WORD:
        check_unlisted(word)
        fields |= {"category": category or DEFAULT_CATEGORY, "action": EntryAction.REVIEW}
    return Candidate.objects.update_or_create(key=_key(Candidate(kind=kind, word=word)), defaults=fields)[0]


def approve_candidates(amendments: Mapping[int, Amendment], *, reviewer: User | None) -> list[Candidate]:
    """Put the candidates with these ids live, as one version, and return those that were still pending."""
    with editing(Edit.APPROVE, author=reviewer):
        # `editing` holds the lexicon's lock, so of two people who approve together only one finds it pending.
        pending = list(Candidate.objects.filter(pk__in=amendments, state=State.PENDING))
        for candidate in pending:
            _amend(candidate, amendments[candidate.pk])
            _apply(candidate)
            candidate.state, candidate.reviewer, candidate.decided_at = State.APPROVED, reviewer, timezone.now()
            candidate.save()
    return pending


@transaction.atomic
def reject_candidates(ids: Sequence[int], *, reviewer: User | None) -> int:
    lock("lexicon")
    pending = Candidate.objects.filter(pk__in=ids, state=State.PENDING)
    return pending.update(state=State.REJECTED, reviewer=reviewer, decided_at=timezone.now())


@transaction.atomic
def reopen_candidates(ids: Sequence[int]) -> int:
    """Take rejections back."""
    lock("lexicon")
    rejected = Candidate.objects.filter(pk__in=ids, state=State.REJECTED)
    return rejected.update(state=State.PENDING, reviewer=None, decided_at=None)


@transaction.atomic
def withdraw_candidates(ids: Sequence[int]) -> None:
    """Delete those that are still pending."""
    lock("lexicon")
    Candidate.objects.filter(pk__in=ids, state=State.PENDING).delete()


def unwanted_words() -> list[str]:
    """What mining must not propose, and learns from: rejected words and disabled entries."""
    rejected = Candidate.objects.filter(state=State.REJECTED, kind__in=WORD_KINDS).values_list("word", flat=True)
    return [*rejected, *Entry.objects.filter(enabled=False).values_list("word", flat=True)]


def _key(candidate: Candidate) -> str:
    if candidate.kind in WORD_KINDS:
        return f"word\n{fold_text(candidate.word)}"
    target = "" if candidate.kind == Kind.ALLOW else fold_text(candidate.target)
    return f"{candidate.kind}\n{fold_text(candidate.word)}\n{target}"


def _amend(candidate: Candidate, amendment: Amendment) -> None:
    suggested = candidate.category, candidate.action
    for name, value in msgspec.structs.asdict(amendment).items():
        if value is not None:
            setattr(candidate, name, str(value).strip())
    # A variant has no category or action of its own.
    if candidate.kind == Kind.DISGUISE and (candidate.category, candidate.action) != suggested:
        candidate.kind, candidate.target = Kind.WORD, ""


def _apply(candidate: Candidate) -> None:
    if candidate.kind != Kind.RETIRE:
        check_words([candidate.word], "word")
    if candidate.kind == Kind.ALLOW:
        put_phrases([candidate.word])
        return
    listed_word = candidate.word if candidate.kind == Kind.WORD else candidate.target
    listed = next(listings(Entry.objects.filter(folded=fold_text(listed_word))), None)
    if candidate.kind == Kind.WORD:
        if listed and listed.enabled:
            return
        entry = Listing(candidate.word, candidate.category or DEFAULT_CATEGORY, candidate.action)
        if listed:
            entry = msgspec.structs.replace(listed, enabled=True, category=entry.category, action=entry.action)
    elif listed is None or (candidate.kind == Kind.DISGUISE and not listed.enabled):
        raise Refusal(
            _("%(word)s is no longer listed. Reject this candidate.") % {"word": listed_word}, code="conflict"
        )
    elif candidate.kind == Kind.RETIRE:
        entry = msgspec.structs.replace(listed, enabled=False)
    else:
        field = RULE_FIELDS[candidate.kind]
        entry = msgspec.structs.replace(
            listed, **{field: tuple(dict.fromkeys([*getattr(listed, field), candidate.word]))}
        )
    check_listing(entry)
    put_entries([entry])

"""A mining run: samples and decisions go down to the engine, and candidates come back."""

from collections.abc import Sequence

from django.db import transaction

from lexicon.engine.compiled import term_of
from lexicon.engine.mining import Judged, Listed, TooLittleData, mine
from lexicon.engine.mining.repairs import propose_repairs
from lexicon.engine.mining.values import Proposal
from lexicon.models import Candidate
from lexicon.services.candidates import WORD_KINDS, replace_mined, unwanted_words
from lexicon.services.imports import category_coder
from lexicon.services.versions import edited_snapshot
from moderation.models import EntryHit, Run
from moderation.services.runs import NothingToDo, Outcome, Progress, confirm_lease
from moderation.services.samples import read_corpus

TOP = 200
JUDGED_HITS = 50_000


def mine_candidates(run: Run, progress: Progress, top: int = TOP) -> Outcome:
    progress(0, "reading samples")
    snapshot, corpus = edited_snapshot(), read_corpus()
    listed = [Listed(term_of(entry), entry.category, entry.action) for entry in snapshot.entries if entry.enabled]
    judged, message_ids = _judged_hits()
    candidates = _repairs(listed, judged, snapshot.allowed, message_ids)
    try:
        result = mine(
            corpus.texts,
            corpus.is_spam,
            listed,
            allow=snapshot.allowed,
            rejected=unwanted_words(),
            categories=list(map(category_coder(), corpus.categories)),
            recent=corpus.recent,
            judged=judged,
            top=top,
            progress=progress,
        )
    except TooLittleData as error:
        if not candidates:
            raise NothingToDo(f"Nothing was mined. {error}") from error
        note, figures = f" No new words were mined. {error}", {}
        candidates += Candidate.objects.filter(state=Candidate.State.PENDING, kind__in=WORD_KINDS, proposed_by=None)
    else:
        note = ""
        figures = {"figures": result.figures, "loss_curve": result.loss_curve, "importances": result.importances}
        candidates += [_candidate(proposal, corpus.sample_ids) for proposal in result.proposals]
    with transaction.atomic():
        confirm_lease(run)
        kept = replace_mined(candidates)
    likely = sum(candidate.probability > 0.5 for candidate in kept)
    figures["candidates"] = {"waiting": len(kept), "likely": likely}
    return Outcome(f"{len(kept):,} candidates wait for approval, {likely:,} of them with P > 0.5.{note}", figures)


def _judged_hits() -> tuple[list[Judged], list[str]]:
    hits = EntryHit.objects.filter(upheld__isnull=False, message__erased=False).order_by("-pk")
    rows = hits.values_list("word", "message__text", "upheld", "message")[:JUDGED_HITS]
    return [Judged(word, text, bool(upheld)) for word, text, upheld, _ in rows], [row[3].hex for row in rows]


def _candidate(proposal: Proposal, sample_ids: list[int]) -> Candidate:
    return Candidate(
        **{
            name: getattr(proposal, name)
            for name in ("kind", "word", "target", "category", "action", "probability", "reasons")
        },
        backtest={name: getattr(proposal, name) for name in ("spam_hits", "spam_newly_caught", "ham_hits")},
        example_samples=[sample_ids[index] for index in proposal.examples],
    )


def _repairs(
    listed: list[Listed], judged: list[Judged], allowed: Sequence[str], message_ids: list[str]
) -> list[Candidate]:
    counts = ("overturned_fixed", "overturned_total", "upheld_lost", "upheld_total")
    return [
        Candidate(
            **{name: getattr(repair, name) for name in ("kind", "word", "target", "probability")},
            backtest={name: getattr(repair, name) for name in counts},
            example_messages=[message_ids[index] for index in repair.examples],
        )
        for repair in propose_repairs(listed, judged, allowed)
    ]

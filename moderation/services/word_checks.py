"""Checking words against the scenes, the samples and the reviewers' decisions."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple

from django.db.models import Count, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from lexicon.engine.files.word_lists import WordRow
from lexicon.engine.folding import fold_text
from lexicon.engine.snapshot import Listing
from lexicon.models import Entry
from lexicon.services.imports import Plan, plan_import
from lexicon.services.versions import allowed_phrases
from menshen.support.errors import Refusal
from moderation.engine.backtest import Backtest, backtest
from moderation.models import EntryHit, Scene
from moderation.services.samples import current_samples


class CheckedImport(NamedTuple):
    plan: Plan
    backtest: Backtest
    observed: set[str]  # the new words that start as `observe`


def backtest_entries(entries: Sequence[Listing]) -> Backtest:
    samples = ((sample.text, sample.is_spam, sample.scene) for sample in current_samples()) if entries else ()
    return backtest(entries, allowed_phrases(), batched(samples, 1000))


def check_import(rows: Sequence[WordRow]) -> CheckedImport:
    """What importing `rows` would do. Changes nothing."""
    if not rows:
        raise Refusal("There are no words in what was given.")
    slugs = set(Scene.objects.values_list("slug", flat=True))
    for row in rows:
        if row.scenes:
            check_scenes(row.scenes, slugs, where=f"{row.where}: ")
    plan = plan_import(rows)
    result = backtest_entries(plan.written)
    observed = {e.word for e in plan.without_action if len(fold_text(e.word)) == 1 or result.is_bad(e.word)}
    return CheckedImport(plan, result, observed)


def check_scenes(named: Iterable[str], slugs: set[str], *, where: str = "") -> None:
    if unknown := set(named) - slugs:
        problem = f"{where}There is no scene {min(unknown)!r}. The scenes are {', '.join(sorted(slugs))}."
        raise Refusal(problem, code="unknown_scene", field="scenes")


def with_hit_counts(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """Adds `hits`, the messages that each entry hit, and how many of those reviewers `upheld` and `overturned`."""

    def count(**conditions: bool) -> Coalesce:
        hits = EntryHit.objects.filter(word=OuterRef("word"), **conditions).values("word").annotate(n=Count("*"))
        return Coalesce(Subquery(hits.values("n"), IntegerField()), 0)

    return entries.annotate(hits=count(), upheld=count(upheld=True), overturned=count(upheld=False))

"""Importing samples: staged in short transactions, then made visible in one step."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from menshen.support.database import insert_rows, stored_now, update_rows
from menshen.support.errors import Refusal
from moderation.engine.records import Record, in_batches
from moderation.engine.text import digest, storable
from moderation.models import Label, Sample, SampleImport, Scene
from moderation.services.decisions import lock_decisions

# Each commit rewrites the pages of the digests' index that it touched, so at 2,000 a large import costs half more.
CHUNK = 10_000
ABANDONED_AFTER = timedelta(hours=1)


@dataclass
class ImportCounts:
    spam: int = 0
    ham: int = 0
    corrected: int = 0  # imported before, with another label or category
    known: int = 0
    contradicted: int = 0  # by a reviewer, or by an earlier row of this import; that label stands
    empty: int = 0
    unreadable: int = 0


def import_samples(records: Iterable[Record], scene: Scene, *, source: str) -> ImportCounts:
    """Add the labelled records that the scene does not have yet: all of them or, on any error, none."""
    discard_abandoned_imports()
    staging = _Staging(SampleImport.objects.create(source=storable(source)), scene)
    try:
        for chunk in in_batches(records, CHUNK):
            staging.add(chunk)
        staging.finish()
    except BaseException:
        _discard(staging.batch)
        raise
    return staging.counts


def discard_abandoned_imports() -> None:
    for abandoned in SampleImport.objects.filter(finished_at=None, alive_at__lt=timezone.now() - ABANDONED_AFTER):
        _discard(abandoned)


class _Staging:
    def __init__(self, batch: SampleImport, scene: Scene) -> None:
        self.batch = batch
        self.counts = ImportCounts()
        self._scene = scene
        self._started_at = batch.alive_at
        self._labels: dict[str, str | None] = {}
        self._corrections: list[tuple[str, str, int]] = []

    def add(self, records: list[Record]) -> None:
        fresh = self._first_sightings(records)
        stored = Sample.objects.visible().filter(digest__in=fresh).order_by("created_at")
        imported: dict[str, tuple[int, str, str]] = {}
        outranking: dict[str, str] = {}
        columns = ("digest", "scene", "batch", "pk", "label", "category")
        for key, scene, batch, pk, label, category in stored.values_list(*columns):
            if scene != self._scene.slug:  # filtering in SQL would tempt SQLite to scan the scene's index
                continue
            if batch:
                imported[key] = (pk, label, category)
            else:
                outranking[key] = label

        now, rows = stored_now(), []
        for key, (text, label, category) in fresh.items():
            self.counts.contradicted += outranking.get(key, label) != label
            if key in imported:
                self._reconcile(label, category, *imported[key])
            else:
                # Also where someone has labelled it: their sample may be erased, and the import's must outlast that.
                rows.append((self._scene.slug, self.batch.pk, now, key, text, label, category))
                self.counts.spam += label == "spam"
                self.counts.ham += label == "ham"
        with transaction.atomic():
            self._update_batch(alive_at=timezone.now())
            insert_rows(Sample, ("scene_id", "batch_id", "created_at", "digest", "text", "label", "category"), rows)

    @transaction.atomic
    def finish(self) -> None:
        lock_decisions()
        # An import that ran beside this one may have brought the same texts.
        beside = SampleImport.objects.filter(finished_at__gte=self._started_at)
        if beside.exists():
            theirs = Sample.objects.filter(batch__in=beside, scene=self._scene).values("digest")
            for label in Label.values:
                repeats = self.batch.samples.filter(label=label, digest__in=theirs).delete()[0]
                setattr(self.counts, label, getattr(self.counts, label) - repeats)
                self.counts.known += repeats
        update_rows(Sample, ("label", "category"), self._corrections)
        self._update_batch(finished_at=timezone.now())
        if not self.counts.spam + self.counts.ham:
            self.batch.delete()

    def _first_sightings(self, records: list[Record]) -> dict[str, tuple[str, str, str]]:
        fresh = {}
        for record in records:
            text = storable(record.text)
            key = digest(text)
            if not text.strip():
                self.counts.unreadable += bool(record.problem)
                self.counts.empty += not record.problem
            elif key not in self._labels:
                self._labels[key] = record.label
                fresh[key] = (text, str(record.label), storable(record.category))
            elif self._labels[key] == record.label:
                self.counts.known += 1
            else:
                self.counts.contradicted += 1
        return fresh

    def _reconcile(self, label: str, category: str, pk: int, old_label: str, old_category: str) -> None:
        if label == old_label and category in ("", old_category):
            self.counts.known += 1
        else:
            self._corrections.append((label, category, pk))
            self.counts.corrected += 1

    def _update_batch(self, **fields: object) -> None:
        # One that counts as abandoned may already have lost some of its samples.
        alive = SampleImport.objects.filter(pk=self.batch.pk, alive_at__gte=timezone.now() - ABANDONED_AFTER)
        if not alive.update(**fields):
            raise Refusal("The import stood still for over an hour and was given up. Nothing was added.")


def _discard(batch: SampleImport) -> None:
    while pks := list(batch.samples.values_list("pk", flat=True)[:CHUNK]):
        Sample.objects.filter(pk__in=pks).delete()
    batch.delete()

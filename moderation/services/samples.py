"""Reading samples for learning, correcting them and deleting them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet
from django.utils import timezone

from menshen.support.database import forget_overwritten
from menshen.support.errors import Refusal
from moderation.engine.text import digest
from moderation.models import Sample, Scene
from moderation.services.decisions import OUTCOMES, decide, lock_decisions

RECENT = timedelta(days=7)
PAGE = 5000


class CurrentSample(NamedTuple):
    pk: int
    scene: str
    digest: str
    text: str
    is_spam: bool
    category: str
    decided: bool
    recent: bool


@dataclass(frozen=True)
class Corpus:
    """Samples as columns. The masks are boolean arrays."""

    sample_ids: list[int]
    texts: list[str]
    is_spam: np.ndarray
    categories: list[str]
    decided: np.ndarray
    recent: np.ndarray
    fingerprint: str


def current_samples(scene: str | None = None) -> Iterator[CurrentSample]:
    """The samples of a scene, or of all, oldest first.

    Of those with one text, a decision's outranks a client's, which outranks an import's. Then the newest stands.
    """
    samples = Sample.objects.visible().with_content().order_by("pk")
    if scene:
        samples = samples.filter(scene=scene)
    given = samples.filter(batch=None).order_by("created_at").values_list("scene", "digest", "pk", "message")
    ranked = sorted(given, key=lambda row: row[3] is not None)
    standing = {(slug, key): (pk, message is not None) for slug, key, pk, message in ranked}
    is_recent = ExpressionWrapper(Q(created_at__gt=timezone.now() - RECENT), BooleanField())
    rows = samples.values_list("pk", "scene", "digest", F("content"), "label", "category", is_recent)
    # A page at a time: one long read would keep SQLite from trimming its log.
    last = 0
    while page := list(rows.filter(pk__gt=last)[:PAGE]):
        last = page[-1][0]
        for pk, slug, key, text, label, category, recent in page:
            standing_pk, decided = standing.get((slug, key), (pk, False))
            if standing_pk == pk:
                yield CurrentSample(pk, slug, key, text, label == "spam", category, decided, recent)


def read_corpus(scene: str | None = None) -> Corpus:
    samples = list(current_samples(scene))
    fingerprint = hashlib.sha256()
    for sample in samples:
        fingerprint.update(f"{sample.digest} {sample.is_spam} {sample.decided} {sample.category}\n".encode())
    return Corpus(
        [sample.pk for sample in samples],
        [sample.text for sample in samples],
        np.array([sample.is_spam for sample in samples], bool),
        [sample.category for sample in samples],
        np.array([sample.decided for sample in samples], bool),
        np.array([sample.recent for sample in samples], bool),
        fingerprint.hexdigest(),
    )


@transaction.atomic
def add_sample(text: str, label: str, category: str, scene: Scene, *, client_id: int | None) -> Sample:
    """A trusted client's sample, or with no client a mail user's. Sending a text again corrects its label."""
    if not text.strip():
        raise Refusal("A sample needs a text.", field="text")
    lock_decisions()
    own = (
        Sample.objects.filter(client=client_id)
        if client_id
        else Sample.objects.filter(client=None, batch=None, message=None)
    )
    if copies := _copies(scene.slug, [digest(text)], own):
        relabel_sample(own.get(pk=copies[0]), label, category, author=None, among=own)
        return own.get(pk=copies[0])
    fields = {"text": text, "label": label, "category": category}
    return Sample.objects.create(scene=scene, digest=digest(text), client_id=client_id, **fields)


@transaction.atomic
def relabel_sample(
    sample: Sample, label: str, category: str, *, author: User | None, among: QuerySet[Sample] | None = None
) -> None:
    """Correct a text's label in its scene. Where a decision made it, the correction is a new decision."""
    lock_decisions()
    copies = Sample.objects.filter(pk__in=_copies(sample.scene_id, [sample.digest], among))
    copies.filter(message=None).update(label=label, category=category)
    action = OUTCOMES[label]
    for message_id in list(copies.exclude(message=None).values_list("message", flat=True)):
        decide(message_id, action, category=category, reviewer=author)


def delete_samples(samples: QuerySet[Sample], *, among: QuerySet[Sample] | None = None) -> None:
    """Delete them with every copy of their texts in their scenes. The next training unlearns them and goes live."""
    for scene in set(samples.order_by().values_list("scene", flat=True).distinct()):
        for digests in batched(list(samples.filter(scene=scene).values_list("digest", flat=True)), 2000):
            with transaction.atomic():
                lock_decisions()
                Sample.objects.filter(pk__in=_copies(scene, digests, among)).delete()
                note_erasure([scene])
    forget_overwritten()


def note_erasure(scenes: list[str]) -> None:
    Scene.objects.filter(slug__in=scenes).update(samples_erased_at=timezone.now())


def _copies(scene: str, digests: Sequence[str], among: QuerySet[Sample] | None) -> list[int]:
    """The samples with these texts in the scene, of those that the caller may touch."""
    samples = Sample.objects.all() if among is None else among
    return [pk for pk, slug in samples.filter(digest__in=digests).values_list("pk", "scene") if slug == scene]

"""Storing, activating, loading and pruning model versions."""

import hashlib
import logging
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from classifier.engine import Model, ModelError
from classifier.models import Activation, ModelVersion
from menshen.support.database import lock
from menshen.support.errors import Refusal

logger = logging.getLogger(__name__)
KEPT_LIVE = 7  # of the versions that were last live
KEPT_NEWEST = 3  # live or not


class LoadedModel(NamedTuple):
    version: int
    model: Model


def store_model(
    scene: str, model: Model, *, samples_read_at: datetime, samples_fingerprint: str, comparison: dict[str, Any] | None
) -> ModelVersion:
    data = model.to_bytes()
    return ModelVersion.objects.create(
        scene=scene,
        samples_read_at=samples_read_at,
        samples_fingerprint=samples_fingerprint,
        summary=model.summary,
        comparison=comparison,
        checksum=hashlib.sha256(data).hexdigest(),
        data=data,
    )


def activate_model(version: ModelVersion, *, author: User | None) -> None:
    """Put `version` live in its scene. Activating an older version is the rollback."""
    load_model(version)
    with transaction.atomic():
        lock("models")
        if not ModelVersion.objects.filter(pk=version.pk).exists():
            raise Refusal(f"Model version {version.pk} has just been deleted.", code="not_found")
        Activation.objects.create(version=version, author=author)


@transaction.atomic
def delete_models(numbers: list[int]) -> None:
    lock("models")
    ModelVersion.objects.filter(pk__in=numbers).only("pk").delete()


def prune_models(scene: str) -> None:
    """Delete the scene's old versions. A damaged one is no fall-back, so it takes no intact one's place."""
    if not _surplus(scene, _last_live(scene)[:KEPT_LIVE]):
        return
    last_live = _last_live(scene)
    intact = (pk for pk in last_live if (row := ModelVersion.objects.filter(pk=pk).first()) and _is_intact(row))
    for number in _surplus(scene, [*last_live[:1], *islice(intact, KEPT_LIVE)]):
        with transaction.atomic():
            lock("models")
            if _last_live(scene)[:1] != last_live[:1]:  # perhaps a rollback to one of these
                return
            delete_models([number])


def active_versions() -> dict[str, tuple[int, str]]:
    """The number and checksum of each scene's active version."""
    latest = Activation.objects.order_by().values("version__scene").annotate(latest=Max("pk")).values("latest")
    rows = Activation.objects.filter(pk__in=latest).values_list("version__scene", "version_id", "version__checksum")
    return {scene: (version, checksum) for scene, version, checksum in rows}


def load_model(version: ModelVersion) -> Model:
    try:
        if not _is_intact(version):
            raise ModelError("Its checksum does not match.")
        return Model.from_bytes(bytes(version.data))
    except ModelError as error:
        raise Refusal(f"Model version {version.pk} cannot be read: {error}", code="unavailable") from error


def load_active_model(scene: str) -> LoadedModel | None:
    """The scene's active model or, if that is damaged, the one that was active before it."""
    untried = Activation.objects.filter(version__scene=scene).select_related("version")
    while activation := untried.first():
        try:
            return LoadedModel(activation.version_id, load_model(activation.version))
        except Refusal as error:
            logger.error("%s Going back to the one before it.", error)
            untried = untried.exclude(version=activation.version)
    return None


def is_active_model_damaged(scene: str) -> bool:
    loaded = load_active_model(scene)
    return _last_live(scene)[:1] != ([loaded.version] if loaded else [])


def _is_intact(version: ModelVersion) -> bool:
    return hashlib.sha256(version.data).hexdigest() == version.checksum


def _last_live(scene: str) -> list[int]:
    """The versions that have been live, the active one first."""
    return list(dict.fromkeys(Activation.objects.filter(version__scene=scene).values_list("version", flat=True)))


def _surplus(scene: str, kept: list[int]) -> list[int]:
    older = ModelVersion.objects.filter(scene=scene).values_list("pk", flat=True)[KEPT_NEWEST:]
    return [number for number in older if number not in kept]

"""Storing, activating and loading model versions."""

import hashlib
import logging
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Max

from classifier.engine import Model, ModelError
from classifier.models import Activation, ModelVersion
from menshen.support.errors import Refusal

logger = logging.getLogger(__name__)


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
    Activation.objects.create(version=version, author=author)


def delete_models(numbers: list[int]) -> None:
    ModelVersion.objects.filter(pk__in=numbers).only("pk").delete()


def active_versions() -> dict[str, tuple[int, str]]:
    """The number and checksum of each scene's active version."""
    latest = Activation.objects.order_by().values("version__scene").annotate(latest=Max("pk")).values("latest")
    rows = Activation.objects.filter(pk__in=latest).values_list("version__scene", "version_id", "version__checksum")
    return {scene: (version, checksum) for scene, version, checksum in rows}


def load_model(version: ModelVersion) -> Model:
    try:
        if hashlib.sha256(version.data).hexdigest() != version.checksum:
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

"""Each scene's policy and model, as this process serves them."""

from dataclasses import dataclass
from typing import Any

from classifier.services import LoadedModel, active_versions, load_active_model
from menshen.support.errors import Refusal
from menshen.support.live import Live
from moderation.engine.pipeline import Scorer
from moderation.engine.policy import Policy
from moderation.models import DEFAULT_SCENE, Scene

Pointer = tuple[list[dict[str, Any]], dict[str, tuple[int, str]]]
_models: dict[str, tuple[tuple[int, str], LoadedModel | None]] = {}  # by scene: its pointer, and what that gave


@dataclass(frozen=True, slots=True)
class ServedScene:
    scene: Scene
    policy: Policy
    scorer: Scorer | None


def served_scene(slug: str) -> ServedScene:
    # A scene that was made a moment ago must not be called unknown.
    served = live_scenes.get().get(slug) or live_scenes.refresh().get(slug)
    if served is None:
        raise _unknown(slug)
    return served


def get_scene(slug: str) -> Scene:
    """The scene's row, for work that needs no model."""
    for scene in Scene.objects.all():
        if scene.slug == slug:
            return scene
    raise _unknown(slug)


def _unknown(slug: str) -> Refusal:
    return Refusal(
        f"There is no scene {slug[:60]!r}. Scenes are made in the admin site.", code="unknown_scene", field="scene"
    )


def _read_pointer() -> Pointer:
    return [dict(row) for row in Scene.objects.values()], active_versions()


def _build(pointer: Pointer) -> dict[str, ServedScene]:
    global _models
    rows, active = pointer
    _models = {slug: (key, _load(slug, key)) for slug, key in active.items()}
    served = {}
    for scene in (Scene(**row) for row in rows):
        owner = scene.slug if scene.slug in active else DEFAULT_SCENE
        scorer = _scorer(scene, _models[owner][1], borrowed=owner != scene.slug) if owner in active else None
        policy = Policy(scene.slug, scene.detectors, scene.category_actions, model_lost=owner in active and not scorer)
        served[scene.slug] = ServedScene(scene, policy, scorer)
    return served


def _load(slug: str, key: tuple[int, str]) -> LoadedModel | None:
    """If no stored version can be read, the one that this process already holds keeps serving."""
    held_key, held = _models.get(slug, (None, None))
    return held if held and held_key == key else load_active_model(slug) or held


def _scorer(scene: Scene, loaded: LoadedModel | None, *, borrowed: bool) -> Scorer | None:
    if loaded is None:
        return None
    thresholds = loaded.model.thresholds(scene.budget)
    loaded.model.score(["门神"], thresholds)  # loads the compiled code now, and not during a request
    return Scorer(loaded.version, loaded.model, thresholds, borrowed)


live_scenes = Live("scenes and models", _read_pointer, _build)

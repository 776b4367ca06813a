"""Runs the pipeline with this process's lexicon and models and the reviewers' rulings. Stores nothing."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC

from django.db import connection

from lexicon.services.versions import live_lexicon
from moderation.engine.pipeline import moderate
from moderation.engine.policy import Ruling
from moderation.engine.verdict import Verdict
from moderation.models import Message
from moderation.services.scenes import ServedScene


def judge(texts: Sequence[str], digests: Sequence[str], scenes: Sequence[ServedScene]) -> list[Verdict]:
    """A verdict for each storable text, in its scene. The whole batch sees one lexicon version."""
    lexicon = live_lexicon.get()
    rulings = _rulings(digests)
    by_scene: defaultdict[str, list[int]] = defaultdict(list)
    for position, served in enumerate(scenes):
        by_scene[served.policy.scene].append(position)

    verdicts: dict[int, Verdict] = {}
    for slug, positions in by_scene.items():
        served = scenes[positions[0]]
        keys = ((slug, digests[position]) for position in positions) if rulings else ()
        ruled = {index: rulings[key] for index, key in enumerate(keys) if key in rulings}
        found = moderate([texts[position] for position in positions], lexicon, served.policy, served.scorer, ruled)
        verdicts.update(zip(positions, found, strict=True))
    return [verdicts[position] for position in range(len(texts))]


def _rulings(digests: Sequence[str]) -> dict[tuple[str, str], Ruling]:
    if not digests:
        return {}
    # Plain SQL: every request runs this, and the ORM would cost more than the matcher and the model together.
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT scene_id, digest, decided_action, decided_category, decided_at FROM {Message._meta.db_table}"
            f" WHERE decided_at IS NOT NULL AND NOT expired AND digest IN ({', '.join(['%s'] * len(digests))})"
            " ORDER BY decided_at",
            list(digests),
        )
        return {
            (scene, digest): Ruling(action, category, (at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp())
            for scene, digest, action, category, at in cursor.fetchall()
        }

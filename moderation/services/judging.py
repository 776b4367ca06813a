"""Runs the pipeline with this process's lexicon and models and the reviewers' rulings. Stores nothing."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC

from django.db import connection

from lexicon.engine.compiled import Lexicon
from lexicon.services.versions import live_lexicon
from moderation.engine.pipeline import moderate
from moderation.engine.policy import Ruling
from moderation.engine.verdict import Verdict
from moderation.models import Message
from moderation.services.scenes import ServedScene

Rulings = dict[str, dict[str, Ruling]]  # by scene, then by digest


def judge(texts: Sequence[str], digests: Sequence[str], scenes: Sequence[ServedScene]) -> list[Verdict]:
    """A verdict for each storable text, in its scene. The whole batch sees one lexicon version."""
    lexicon = live_lexicon.get()
    rulings = _rulings(digests)
    if scenes and all(served is scenes[0] for served in scenes):  # as in nearly every batch, which needs no sorting
        return _judge_in(scenes[0], texts, digests, lexicon, rulings)

    by_scene: defaultdict[str, list[int]] = defaultdict(list)
    for position, served in enumerate(scenes):
        by_scene[served.policy.scene].append(position)
    verdicts: dict[int, Verdict] = {}
    for positions in by_scene.values():
        own_texts, own_digests = [texts[at] for at in positions], [digests[at] for at in positions if digests]
        found = _judge_in(scenes[positions[0]], own_texts, own_digests, lexicon, rulings)
        verdicts.update(zip(positions, found, strict=True))
    return [verdicts[position] for position in range(len(texts))]


def _judge_in(
    served: ServedScene, texts: Sequence[str], digests: Sequence[str], lexicon: Lexicon, rulings: Rulings
) -> list[Verdict]:
    own = rulings.get(served.policy.scene)
    ruled = {position: own[digest] for position, digest in enumerate(digests) if digest in own} if own else {}
    return moderate(texts, lexicon, served.policy, served.scorer, ruled)


def _rulings(digests: Sequence[str]) -> Rulings:
    rulings: Rulings = {}
    if not digests:
        return rulings
    # Plain SQL: every request runs this, and the ORM would cost more than the matcher and the model together.
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT scene_id, digest, decided_action, decided_category, decided_at FROM {Message._meta.db_table}"
            f" WHERE decided_at IS NOT NULL AND expired = %s AND digest IN ({', '.join(['%s'] * len(digests))})"
            " ORDER BY decided_at",
            [False, *digests],  # spelled as Django spells the index, or SQLite would not use it
        )
        for scene, digest, action, category, at in cursor.fetchall():
            decided_at = at if at.tzinfo else at.replace(tzinfo=UTC)
            rulings.setdefault(scene, {})[digest] = Ruling(action, category, decided_at.timestamp())
    return rulings

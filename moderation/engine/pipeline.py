"""The one way from texts to verdicts. A single message is a batch of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from classifier.engine import ZONES, Model, Thresholds
from lexicon.engine import Hit as Match
from lexicon.engine.compiled import Lexicon
from lexicon.engine.detectors import Detection, detect_many
from moderation.engine.policy import ACTIONS, Policy, Ruling, apply_ruling, weigh_hits
from moderation.engine.verdict import DETECTOR, Clue, Hit, HitAction, Point, Verdict, Versions, Zone

_ZONES = cast(tuple[Zone, ...], ZONES)


@dataclass(frozen=True, slots=True)
class Scorer:
    """A model at one scene's thresholds. A borrowed model never saw the scene's samples, so it never blocks."""

    version: int
    model: Model
    thresholds: Thresholds
    borrowed: bool = False

    def clues(self, text: str) -> list[Clue]:
        return [Clue(text[clue.start : clue.end], clue.start, clue.end, clue.weight) for clue in self.model.clues(text)]


def moderate(
    texts: Sequence[str], lexicon: Lexicon, policy: Policy, scorer: Scorer | None, rulings: Mapping[int, Ruling]
) -> list[Verdict]:
    """A verdict for each text. `rulings` is keyed by position in `texts`."""
    versions = Versions(lexicon.version, scorer.version if scorer else None)
    if scorer:
        verdicts = _score(texts, scorer, versions)
    elif policy.model_lost:
        verdicts = [Verdict("review", None, (), (), None, "damaged_model", versions) for _ in texts]
    else:
        verdicts = [Verdict("pass", None, (), (), None, "lexicon", versions) for _ in texts]

    matches = lexicon.find_many(texts, policy.scene)
    detections = detect_many(texts, tuple(policy.detectors)) if policy.detectors else [[]] * len(texts)
    for text, verdict, matched, detected in zip(texts, verdicts, matches, detections, strict=True):
        if matched or detected:
            weigh_hits(verdict, _hits(text, matched, detected, lexicon, policy))
    for position, ruling in rulings.items():
        apply_ruling(verdicts[position], ruling, lexicon)
    return verdicts


def _score(texts: Sequence[str], scorer: Scorer, versions: Versions) -> list[Verdict]:
    model = scorer.model
    scores = model.score(texts, scorer.thresholds)
    actions = (*ACTIONS[:2], "review" if scorer.borrowed else "block")
    columns = (
        scores.action,
        scores.score,
        scores.category,
        scores.x,
        scores.y,
        scores.distance,
        scores.zone,
        scores.layer,
    )
    return [
        Verdict(
            actions[action],
            score,
            (model.categories[category],) if action and category >= 0 else (),
            (),
            Point(x, y, scores.z, distance, _ZONES[zone]),
            model.layer_names[layer],
            versions,
        )
        for action, score, category, x, y, distance, zone, layer in zip(*(c.tolist() for c in columns), strict=True)
    ]


def _hits(text: str, matches: list[Match], detections: list[Detection], lexicon: Lexicon, policy: Policy) -> list[Hit]:
    hits = []
    for match in matches:
        entry = lexicon.entries[match.word]
        action = policy.action_for(entry.category, cast(HitAction, entry.action))
        hits.append(
            Hit(match.word, text[match.start : match.end], match.start, match.end, match.kind, entry.category, action)
        )
    if detections:
        for found in detections:
            name, start, end = found.detector, found.start, found.end
            hits.append(Hit(name, text[start:end], start, end, DETECTOR, "contact", policy.detectors[name]))
        hits.sort(key=lambda hit: (hit.start, hit.end))
    return hits

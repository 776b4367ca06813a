"""From evidence to action."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lexicon.engine.compiled import Lexicon
from moderation.engine.verdict import DETECTOR, Action, Hit, HitAction, Verdict

STRICTNESS = {"pass": 0, "observe": 0, "mask": 0, "review": 1, "block": 2}
ACTIONS: tuple[Action, ...] = ("pass", "review", "block")


@dataclass(frozen=True, slots=True)
class Policy:
    scene: str
    detectors: Mapping[str, HitAction] = field(default_factory=dict)
    category_actions: Mapping[str, HitAction] = field(default_factory=dict)
    model_lost: bool = False  # it relies on a model of which no version can be read

    def action_for(self, category: str, listed: HitAction) -> HitAction:
        # An entry is set to `observe` because it cannot be trusted, so a scene never promotes it.
        return listed if listed == "observe" else self.category_actions.get(category, listed)


class Ruling(NamedTuple):
    """A reviewer's latest decision on exactly this text in this scene."""

    action: Action
    category: str
    decided_at: float


def weigh_hits(verdict: Verdict, hits: list[Hit]) -> None:
    """Add `hits` to the model's verdict. The strictest wins."""
    verdict.hits = hits
    verdict.categories = _categories(hits, *verdict.categories)
    strictest = max(hits, key=lambda hit: STRICTNESS[hit.action])
    if STRICTNESS[strictest.action] >= max(STRICTNESS[verdict.action], 1):
        verdict.action = ACTIONS[STRICTNESS[strictest.action]]
        verdict.decided_by = DETECTOR if strictest.kind == DETECTOR else "lexicon"


def apply_ruling(verdict: Verdict, ruling: Ruling, lexicon: Lexicon) -> None:
    """A person's word overrides the machine's, except for entries that went live after they gave it."""
    verdict.action, verdict.decided_by = ruling.action, "reviewer"
    if ruling.action == "block":
        verdict.categories = list(dict.fromkeys(filter(None, [ruling.category, *verdict.categories])))
        return
    newer = [
        hit for hit in verdict.hits if hit.kind != DETECTOR and lexicon.entries[hit.word].live_since > ruling.decided_at
    ]
    verdict.categories = _categories(newer)
    if strictness := max((STRICTNESS[hit.action] for hit in newer), default=0):
        verdict.action, verdict.decided_by = ACTIONS[strictness], "lexicon"


def mark_unread(verdict: Verdict) -> None:
    """What was not read in full is not called clean."""
    if verdict.action == "pass":
        verdict.action, verdict.decided_by = "review", "limit"


def _categories(hits: list[Hit], *predicted: str) -> list[str]:
    acting = sorted((hit for hit in hits if hit.action != "observe"), key=lambda hit: -STRICTNESS[hit.action])
    return list(dict.fromkeys([*(hit.category for hit in acting), *predicted]))

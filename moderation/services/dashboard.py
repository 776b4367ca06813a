"""The figures of the dashboard."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Min, Q
from django.utils import timezone

from moderation.engine.audits import Audited, Estimate, error_rates
from moderation.models import Decision, Message, QueueItem, Scene
from moderation.models.messages import first_id_at
from moderation.services.tallies import Kind, read_tallies, start_of

TOP_WORDS = 10


class Backlog(NamedTuple):
    scene: Scene
    waiting: int
    over_an_hour: int
    over_a_day: int
    oldest: datetime


class Audit(NamedTuple):
    scene: Scene
    blocks: Audited
    passes: Audited
    ham_blocked: Estimate | None
    spam_passed: Estimate | None


@dataclass(frozen=True)
class Overview:
    days: dict[date, Counter[str]]  # verdicts by action
    words: list[tuple[str, int]]
    reviewers: list[tuple[User, Counter[str]]]  # by pass, block, spread and undo
    backlog: list[Backlog]
    audits: list[Audit]


def overview(days: int, only: Scene | None) -> Overview:
    """The last `days` days, today included, in one scene or in all."""
    dates = [timezone.localdate() - timedelta(days=back) for back in reversed(range(days))]
    scenes = [only] if only else list(Scene.objects.all())
    by_day: dict[date, Counter[str]] = {day: Counter() for day in dates}
    by_scene: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    by_reviewer: defaultdict[int, Counter[str]] = defaultdict(Counter)
    words: Counter[str] = Counter()
    for key, count in read_tallies(dates[0], only.slug if only else None).items():
        by_scene[key.kind, key.scene][key.action] += count
        if key.kind == Kind.VERDICT:
            by_day.setdefault(key.day, Counter())[key.action] += count
        elif key.kind == Kind.WORD:
            words[key.name] += count
        elif key.kind == Kind.DECISION:
            by_reviewer[int(key.name)][key.action] += count

    audited = _audited(start_of(dates[0]))
    reviewers = [(user, by_reviewer[user.pk]) for user in User.objects.filter(pk__in=by_reviewer)]
    return Overview(
        by_day,
        words.most_common(TOP_WORDS),
        sorted(reviewers, key=lambda row: -row[1].total()),
        _backlog(scenes),
        [
            _audit(scene, verdicts, by_scene[Kind.OUTCOME, scene.slug], audited)
            for scene in scenes
            if (verdicts := by_scene[Kind.VERDICT, scene.slug])
        ],
    )


def _backlog(scenes: list[Scene]) -> list[Backlog]:
    now = timezone.now()
    rows = QueueItem.objects.values_list("scene").annotate(
        waiting=Count("*"),
        over_an_hour=Count("queued_at", filter=Q(queued_at__lt=now - timedelta(hours=1))),
        over_a_day=Count("queued_at", filter=Q(queued_at__lt=now - timedelta(days=1))),
        oldest=Min("queued_at"),
    )
    figures = {slug: rest for slug, *rest in rows}
    return [Backlog(scene, *figures[scene.slug]) for scene in scenes if scene.slug in figures]


def _audited(since: datetime) -> Counter[tuple[str, str, str]]:
    """Audited messages by scene, verdict and latest decision."""
    picked = Decision.objects.filter(audit=True, expired=False, created_at__gte=since).values("message")
    rows = Message.objects.filter(pk__in=picked).values_list("pk", "scene", "action", "decided_action")
    first = first_id_at(since)
    return Counter((scene, verdict, decision) for pk, scene, verdict, decision in rows if pk >= first)


def _audit(
    scene: Scene, verdicts: Counter[str], outcomes: Counter[str], audited: Counter[tuple[str, str, str]]
) -> Audit:
    def side(verdict: str, opposite: str) -> Audited:
        overturned = audited[scene.slug, verdict, opposite]
        return Audited(audited[scene.slug, verdict, verdict] + overturned, overturned)

    blocks, passes = side("block", "pass"), side("pass", "block")
    return Audit(scene, blocks, passes, *error_rates(verdicts, blocks, passes, outcomes))

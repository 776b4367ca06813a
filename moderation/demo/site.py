"""Fills an empty installation with a week of work."""

from collections import defaultdict
from datetime import datetime, timedelta
from email.message import EmailMessage
from random import Random
from uuid import UUID

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from menshen.support.commands import stage_bar
from menshen.support.errors import Refusal
from moderation.demo.past import store_at
from moderation.demo.texts import Writer
from moderation.engine.mail.envelope import Address, Envelope
from moderation.engine.records import Record
from moderation.engine.text import digest
from moderation.models import (
    DEFAULT_SCENE,
    MAIL_SCENE,
    Client,
    Decision,
    Message,
    QueueItem,
    Reason,
    Run,
    Sample,
    Scene,
)
from moderation.services import decisions, first_run, queue
from moderation.services.judging import judge
from moderation.services.mail_intake import MailOptions, filter_mail
from moderation.services.mining import mine_candidates
from moderation.services.roles import Role, give_role
from moderation.services.runs import perform_now
from moderation.services.sample_imports import import_samples
from moderation.services.scenes import served_scene
from moderation.services.tallies import update_tallies
from moderation.services.training import train_scene
from moderation.services.verdicts import Arrival

SAMPLES = 4000
DAYS = 7
BATCHES_A_DAY = 4
COMMENTS = "comments"  # it has no samples, so it shows a borrowed model
BATCH_SIZES = {DEFAULT_SCENE: (150, 330), COMMENTS: (10, 20)}
SPAM_SHARE = 0.15
WAVE_SIZE = 9
MAILS = 8


def fill_demo() -> None:
    if connection.introspection.table_names():
        raise Refusal("The demo needs an empty database.")
    with stage_bar("Making the demo") as progress:
        progress(0, "lexicon")
        call_command("migrate", verbosity=0, skip_checks=True)
        first_run.fill_empty_lexicon()
        # Wider than the defaults, which would need more samples and far more traffic.
        Scene.objects.filter(slug=DEFAULT_SCENE).update(ham_blocked_percent=0.5, audit_percent=4, daily_capacity=120)
        Scene.objects.create(slug=COMMENTS, ham_blocked_percent=0.5, audit_percent=4, detectors={"link": "review"})

        progress(0.1, "training")
        writer = Writer(seed=0)
        import_samples(
            writer.messages(SAMPLES, 0.35), Scene.objects.get(slug=DEFAULT_SCENE), source="demo, model-labelled"
        )
        perform_now(
            Run.Kind.TRAINING, DEFAULT_SCENE, train_scene, lambda done, stage: progress(0.1 + 0.3 * done, "training")
        )

        week = _Week(writer)
        for days_ago in reversed(range(DAYS)):
            progress(0.8 - 0.4 * days_ago / DAYS, "messages and decisions")
            week.live_through(days_ago)
        _receive_mail([mail.text for mail in writer.messages(MAILS, 0.3)])
        update_tallies()

        perform_now(Run.Kind.MINING, None, mine_candidates, lambda done, stage: progress(0.8 + 0.2 * done, "mining"))


def _receive_mail(texts: list[str]) -> None:
    """None is held: to release one, the demo would hand it to this machine's real mail server."""
    for number, text in enumerate(texts):
        mail, sender = EmailMessage(), f"sender{number}@example.net"
        mail["From"], mail["Subject"] = sender, text.split("，")[0]
        mail.set_content(text)
        envelope = Envelope(Address(sender), [Address("inbox@example.com")], "192.0.2.1")
        filter_mail(mail.as_bytes(), MailOptions(scene=MAIL_SCENE), envelope=envelope)


class _Week:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._chance = Random(0)
        self._client = Client.objects.create(name="demo")
        self._truth: dict[UUID, Record] = {}
        self._reviewers = [User.objects.create_user(f"reviewer-{number}") for number in (1, 2, 3)]  # with no password
        for reviewer in self._reviewers:
            give_role(reviewer, Role.REVIEWER)

    @transaction.atomic
    def live_through(self, days_ago: int) -> None:
        """A day of messages. The reviewers clear the queue, except on the last day."""
        end = timezone.now() - timedelta(days=days_ago, minutes=10)
        for batch in reversed(range(BATCHES_A_DAY)):
            for slug, sizes in BATCH_SIZES.items():
                records = self._writer.messages(self._chance.randint(*sizes), SPAM_SHARE)
                self._receive(records, slug, end - timedelta(hours=2 * batch))
        if days_ago:
            self._clear_queue(end + timedelta(minutes=5))
        else:
            self._receive(self._writer.campaigns(WAVE_SIZE), COMMENTS, end - timedelta(hours=7))
            queue.tend()

    def _receive(self, records: list[Record], slug: str, moment: datetime) -> None:
        served = served_scene(slug)
        texts = [record.text for record in records]
        digests = [digest(text) for text in texts]
        authors = [f"user{self._chance.randrange(100, 200 if record.label == 'spam' else 900)}" for record in records]
        verdicts = judge(texts, digests, [served] * len(texts))
        arrivals = [
            Arrival("", served, text, key, author=author, verdict=verdict)
            for text, key, author, verdict in zip(texts, digests, authors, verdicts, strict=True)
        ]
        store_at(moment, arrivals, self._client.pk)
        self._truth.update((UUID(arrival.id), record) for arrival, record in zip(arrivals, records, strict=True))

    def _clear_queue(self, moment: datetime) -> None:
        """Each wave is decided at once, as its truth says. Nobody will undo it, so it needs no claim or receipt."""
        started = timezone.now()
        queue.tend()
        steps = defaultdict(list)
        for item in QueueItem.objects.select_related("message").order_by("turn"):
            wave = item.wave if item.wave and item.reason == Reason.VERDICT else item.pk
            steps[wave, item.reason, self._truth[item.pk].label].append(item.message)
        decisions.lock_decisions()
        for messages in steps.values():
            truth = self._truth[messages[0].pk]
            [reviewer] = self._chance.choices(self._reviewers, weights=[5, 3, 2])
            action: decisions.Outcome = "block" if truth.label == "spam" else "pass"
            decisions.record(messages, action, category=truth.category, reviewer=reviewer)
            decisions.keep_sample(messages[0])
        Decision.objects.filter(created_at__gte=started).update(created_at=moment)
        Message.objects.filter(decided_at__gte=started).update(decided_at=moment)
        Sample.objects.filter(created_at__gte=started).update(created_at=moment)

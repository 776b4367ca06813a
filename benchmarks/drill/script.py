"""The course of the fault drill."""

import time
from argparse import Namespace
from contextlib import suppress
from itertools import cycle

from django.utils import timezone

from benchmarks.drill import audit
from benchmarks.drill.client import NO_ANSWER, Api, Receiver
from benchmarks.drill.cluster import Cluster
from benchmarks.drill.faults import PATIENCE, Faults, active, reported_versions, write_samples
from benchmarks.drill.traffic import BANNED, MARK, Traffic
from benchmarks.servers import wait_for
from moderation.models import Client, Run, Webhook
from moderation.services.first_run import fill_empty_lexicon

COPIES = 2


def connect(site: Cluster) -> tuple[Api, Receiver]:
    """A client of the running installation, with every scope and a webhook."""
    key = site.command("create_api_key", "drill", "--scope=trusted", "--scope=lexicon").strip()
    api, receiver = Api(site.ports, key), Receiver()
    receiver.secret = Webhook.objects.create(client=Client.objects.get(name="drill"), url=receiver.url).secret
    wait_for(api.is_ready, PATIENCE)
    api.statuses.clear()
    return api, receiver


def skip_tonight() -> None:
    """The first start would train and mine at once, since it has missed a night."""
    now = timezone.now()
    for kind, scene in [(Run.Kind.TRAINING, "default"), (Run.Kind.TRAINING, "mail"), (Run.Kind.MINING, None)]:
        Run.objects.create(kind=kind, scene_id=scene, state=Run.State.SKIPPED, started_at=now, finished_at=now)


def drill(site: Cluster, options: Namespace) -> audit.Findings:
    fill_empty_lexicon()
    for seed in (2, 3):
        site.command("import_samples", write_samples(site, seed, 1000))
        site.command("train")
    skip_tonight()
    site.start(copies=COPIES)
    api, receiver = connect(site)
    api.insist("entries", {"word": BANNED, "action": "block"})
    wait_for(lambda: reported_versions(timezone.now(), 2 * COPIES) == {active()}, PATIENCE)

    traffic, faults = (
        Traffic(api, options.senders),
        Faults(site, api, fill_disk=options.full_disk, samples=options.messages // 2),
    )
    started = time.monotonic()
    for fault in [*faults.round, *faults.once]:
        traffic.let_through(200)
        faults.inflict(fault)
        print(f"{time.monotonic() - started:4.0f} s, {len(traffic.answers):7,} messages: {fault.__name__}", flush=True)
    rounds = cycle(faults.round)
    while len(traffic.answers) < options.messages:
        faults.inflict(next(rounds))
        traffic.let_through(1000)
    traffic.stop()
    with suppress(TimeoutError):
        wait_for(audit.is_settled, PATIENCE)

    print(f"{len(traffic.answers):,} messages and {len(traffic.decisions):,} decisions were acknowledged", end=" ")
    print(f"and settled in {time.monotonic() - started:.0f} s.")
    print(f"{api.statuses[NO_ANSWER]:,} requests got no answer and {api.statuses[503]:,} a 503; all were sent again.")
    print("Faults:", ", ".join(f"{name} × {times}" for name, times in faults.done.items()))
    yield from ((promise, 1) for promise in faults.broken)
    yield from audit.audit_verdicts(traffic)
    yield from audit.audit_decisions(traffic)
    yield from audit.audit_webhooks(traffic, list(receiver.events.values()))
    yield "All processes end on the active versions.", len(reported_versions(timezone.now(), 2 * COPIES) ^ {active()})
    yield "Beat wakes the workers again.", not audit.is_swept()
    yield "No request was refused, or failed with a 500.", len(traffic.refused)
    yield "There was no 503 while the database could be used.", api.statuses[503] - faults.excused
    log = site.log.read_text(errors="replace")
    yield 'No process met "database is locked".', log.count("database is locked")
    yield "The logs hold no text and no key.", sum(map(log.count, (MARK, BANNED, "msk_", "whsec_")))

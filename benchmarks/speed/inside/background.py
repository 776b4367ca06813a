"""The workers' jobs."""

from itertools import batched

from django.db import transaction

from benchmarks.servers import wait_for
from benchmarks.speed.costs import Cost, Meter
from benchmarks.speed.inputs import Inputs
from moderation.models import Message, Status
from moderation.services import queue, waves
from moderation.services.messages import Submission, accept_messages


def time_draining(inputs: Inputs, worker: int) -> Cost:
    """From the commit of a backlog until a real worker has given its last verdict."""
    texts = inputs.read_texts(max(inputs.size.messages // 10, 2000))
    with transaction.atomic():
        for some in batched(texts, 1000):
            accept_messages([Submission(text) for text in some], None)
    meter = Meter(worker)
    wait_for(lambda: not Message.objects.filter(status=Status.PENDING).exists(), 600, pause=0.01)
    return meter.cost().per(len(texts))


def time_grouping(inputs: Inputs) -> Cost:
    waves.group_some(1)  # loads the tables
    meter, count = Meter(), 0
    while grouped := waves.group_some(queue.BATCH):
        count += grouped
    return meter.cost().per(count)

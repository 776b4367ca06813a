import os
from argparse import ArgumentParser
from typing import Any

from django.db import connection

from menshen.celery import DELIVERY, SCORING, TRAINING, app
from menshen.support import commands, preflight
from moderation.services import processes, serving

POOLS = {
    SCORING: ["--pool=solo"],
    # A fresh process for each round hands the memory of a training back to the system.
    TRAINING: ["--pool=prefork", "--concurrency=1", "--max-tasks-per-child=1"],
    # It only waits for other servers, and a slow one takes one thread.
    DELIVERY: ["--pool=threads", "--concurrency=16"],
}


class Command(commands.Command):
    help = "Run one Celery worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=list(POOLS))

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.check_servers()
        commands.leave_current_folder()
        queue = options["queue"]
        if queue == SCORING:
            serving.start(queue)
            app.conf.CELERY_DB_REUSE_MAX = 10_000  # Celery would connect afresh for each task
        else:
            processes.report(queue)
            connection.close()
        if queue == TRAINING:
            os.nice(10)  # scoring never waits for training
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(
            ["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}-{os.getpid()}@%h", *POOLS[queue], *quiet]
        )

"""The Celery app. The database is the record of pending work; a task only wakes a worker to look."""

import logging
import os
import sys
from typing import Any

from celery import Celery, Task, beat, signals
from django.conf import settings
from django.db import connection

from menshen.support.database import DATABASE_ERRORS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")

logger = logging.getLogger(__name__)
SCORING, TRAINING, DELIVERY = "scoring", "training", "delivery"
# Task: its queue, and the seconds between the sweeps that find work whose wake-up was lost.
TASKS = {
    "moderation.tasks.score_pending": (SCORING, 5),
    "moderation.tasks.perform_runs": (TRAINING, 30),
    "moderation.tasks.tend_queue": (DELIVERY, 5),
    "moderation.tasks.deliver_webhooks": (DELIVERY, 2),
    "moderation.tasks.release_mail": (DELIVERY, 3),
    "moderation.tasks.shorten_log": (DELIVERY, 10),
    "moderation.tasks.update_tallies": (DELIVERY, 60),
    "moderation.tasks.clean_up": (DELIVERY, 60),
}
# While a worker is down, wake-ups would otherwise fill Redis or the disk. Any one of them finds all the work.
LONGEST_QUEUE = 100
_broker_is_down = False


class Sweep(Task):
    """A task that may give up when the database fails, since the next sweep finds its work again."""

    def __call__(self) -> None:
        try:
            self.run()
        except DATABASE_ERRORS as error:
            logger.error("The database failed during %s: %s", self.name, error)
            connection.close()


class Scheduler(beat.Scheduler):
    """Celery's default keeps a pickle on disk. Here what is due follows from the database."""

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        send(entry.task, **entry.options)  # Celery would log two stacks for each failure


_import_path = sys.path.copy()
app = Celery("menshen", include=["moderation.tasks"], task_cls=Sweep)
sys.path[:] = _import_path  # Celery has put the current folder first, and that may hold a user's own `lexicon/`
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    task_publish_retry=False,
    task_routes={task: {"queue": queue} for task, (queue, _) in TASKS.items()},
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    beat_scheduler="menshen.celery:Scheduler",
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
        for task, (_, seconds) in TASKS.items()
    },
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
else:
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "menshen.support.disk_broker:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(settings.HOME / "broker"),
        "data_folder_out": str(settings.HOME / "broker"),
        "control_folder": str(settings.HOME / "broker"),
        "polling_interval": 0.05,
    }


def send(task: str, **options: Any) -> None:
    """Never raises, and logs only the first failure of an outage."""
    global _broker_is_down
    queue, _ = TASKS[task]
    try:
        with app.producer_or_acquire() as producer:
            if producer.channel.queue_declare(queue).message_count < LONGEST_QUEUE:
                app.send_task(task, producer=producer, ignore_result=True, **options)
        _broker_is_down = False
    except Exception as error:
        if not _broker_is_down:
            logger.warning("The broker did not take %s, so a later sweep will do its work: %s", task, error)
        _broker_is_down = True


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Celery replaces the logging configuration unless this signal has a receiver."""
    logging.captureWarnings(True)

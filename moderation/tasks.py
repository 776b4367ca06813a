from menshen.celery import DELIVERY, TRAINING, app
from menshen.support import database
from moderation.services import deliveries, housekeeping, mail_release, nightly, processes, queue, scoring, tallies


@app.task
def score_pending() -> None:
    scoring.drain_pending()


@app.task
def perform_runs() -> None:
    processes.report(TRAINING)  # from a task, which shows that beat and the broker work too
    nightly.perform_runs()


@app.task
def deliver_webhooks() -> None:
    processes.report(DELIVERY)
    deliveries.deliver_due()


@app.task
def tend_queue() -> None:
    queue.tend()


@app.task
def release_mail() -> None:
    mail_release.release_due()


@app.task
def shorten_log() -> None:
    database.shorten_log()


@app.task
def update_tallies() -> None:
    tallies.update_tallies()


@app.task
def clean_up() -> None:
    housekeeping.clean_up()

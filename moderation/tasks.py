from menshen.celery import app
from moderation.services import deliveries, mail_release, nightly, queue, scoring, tallies


@app.task
def score_pending() -> None:
    scoring.drain_pending()


@app.task
def perform_runs() -> None:
    nightly.perform_runs()


@app.task
def deliver_webhooks() -> None:
    deliveries.deliver_due()


@app.task
def tend_queue() -> None:
    queue.tend()


@app.task
def release_mail() -> None:
    mail_release.release_due()


@app.task
def update_tallies() -> None:
    tallies.update_tallies()

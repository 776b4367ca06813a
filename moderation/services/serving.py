"""The life of a process that judges messages."""

import logging
import threading
import time

from django.db import connection

from lexicon.services.versions import live_lexicon
from moderation.services import counters, processes, warming
from moderation.services.keys import live_grants
from moderation.services.scenes import live_scenes

logger = logging.getLogger(__name__)


def start(role: str) -> None:
    """Load all that it needs, keep that fresh in the background, and report on it."""
    warming.build_apart()
    live_lexicon.follow()
    live_scenes.follow()
    live_grants.follow()
    threading.Thread(target=_keep_reporting, args=[role], name="reports", daemon=True).start()


def report(role: str) -> bool:
    scorers = {slug: served.scorer for slug, served in live_scenes.get().items()}
    return processes.report(
        role,
        lexicon_version=live_lexicon.get().version,
        model_versions={slug: scorer.version for slug, scorer in scorers.items() if scorer and not scorer.borrowed},
        counts=counters.read_counts(),
    )


def _keep_reporting(role: str) -> None:
    while True:
        try:
            report(role)
        except Exception:  # or a process that works would be called missing until it is restarted
            logger.exception("The %s process could not report.", role)
            connection.close()
        time.sleep(processes.REPORT_SECONDS)

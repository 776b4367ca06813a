"""Lookup tables and compiled kernels are made once for a host, by a process that ends and so returns their memory."""

import logging
from contextlib import suppress

from django.db import DatabaseError

from lexicon.engine import Matcher, Term
from lexicon.engine.cache import use_builder
from menshen.supervisor import run_once
from moderation.services.scenes import live_scenes

logger = logging.getLogger(__name__)


def build_apart() -> None:
    """From now on, have a `warm_up` child make whatever this process finds missing or stale."""
    use_builder(_run_child)


def warm_up() -> None:
    """Use every table and kernel that serving does. Those of the classifier need a model."""
    Matcher([Term("香烟")]).explain("五香烟熏鸭")  # a near-hit, whose explanation needs one more kernel
    with suppress(DatabaseError):  # an image is warmed before it has a database
        for served in live_scenes.get().values():
            if served.scorer and not served.scorer.borrowed:
                served.scorer.clues("门神")


def _run_child() -> None:
    logger.warning("Building lookup tables and compiling, which takes a while after an install or an upgrade.")
    run_once(["warm_up"])

"""The one thread, and so the one database connection, on which a listener runs the services."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, islice

from django.db import InterfaceError, OperationalError, close_old_connections

from moderation.engine.mail.envelope import Envelope
from moderation.mail.errors import ProtocolError, Unavailable
from moderation.mail.spool import Spool
from moderation.services.mail_intake import Filtered, MailOptions, Received, filter_mails

logger = logging.getLogger(__name__)
BATCH_MAILS = 64
BATCH_BYTES = 2**21  # a larger mail is a batch of its own
STOP_SECONDS = 10  # for the last replies; service managers soon lose patience
_thread = ThreadPoolExecutor(1, "judge")


class DatabaseUnavailable(Unavailable):
    """No mail is to blame."""


@dataclass(slots=True)
class _Job:
    spool: Spool
    envelope: Envelope | None
    is_done: bool = False
    filtered: Filtered | None = None


class Judge:
    """Mails that arrive while it is busy are judged together, and share one commit. None waits for a batch to fill."""

    def __init__(self, scene: str) -> None:
        self.scene = scene
        self._waiting: deque[_Job] = deque()
        self._turn = asyncio.Lock()
        self._is_stopped = False
        self._replies: set[asyncio.Future[None]] = set()

    async def filter(self, spool: Spool, envelope: Envelope | None = None) -> Filtered:
        if self._is_stopped:
            raise Unavailable
        job = _Job(spool, envelope)
        self._waiting.append(job)
        async with self._turn:
            while not job.is_done:
                await self._settle(self._next_batch())
        if job.filtered is None:
            raise Unavailable
        return job.filtered

    @contextmanager
    def replying(self) -> Iterator[None]:
        """A stop waits for what is inside it: a reply that takes more than one write."""
        self._replies.add(reply := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            self._replies.remove(reply)
            reply.set_result(None)

    async def stop(self) -> None:
        """Finish the mails that wait, and take no more. One that is held but not answered would be sent again."""
        self._is_stopped = True
        async with self._turn:  # the lock is fair, so they all had their turn
            pass
        if self._replies:
            await asyncio.wait(self._replies, timeout=STOP_SECONDS)

    def _next_batch(self) -> list[_Job]:
        sizes = accumulate(job.spool.size for job in islice(self._waiting, BATCH_MAILS))
        fitting = sum(size <= BATCH_BYTES for size in sizes)
        return [self._waiting.popleft() for _ in range(max(fitting, 1))]

    async def _settle(self, batch: list[_Job]) -> None:
        try:
            for job, filtered in zip(batch, await in_thread(self._filter, batch), strict=True):
                job.filtered = filtered
        except DatabaseUnavailable:
            pass
        except Unavailable:
            if len(batch) > 1:  # one mail's fault must not delay the others
                for job in batch:
                    await self._settle([job])
        for job in batch:
            job.is_done = True

    def _filter(self, batch: list[_Job]) -> list[Filtered]:
        return filter_mails([Received(job.spool.read(), job.envelope) for job in batch], MailOptions(self.scene))


async def in_thread[**Arguments, Result](
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Run a service. Any failure but a ProtocolError is logged, and raised as Unavailable."""

    def run() -> Result:
        try:
            close_old_connections()  # as before a web request, so that no mail meets a connection that has died
            return work(*args, **kwargs)
        except ProtocolError:
            raise
        except (OperationalError, InterfaceError) as error:
            logger.error("Mail is told to try again, since the database failed: %s", error)
            raise DatabaseUnavailable from error
        except Exception as error:
            logger.exception("A mail could not be filtered.")
            raise Unavailable from error

    return await asyncio.get_running_loop().run_in_executor(_thread, run)

"""What the listeners share: the socket, the limits, and the threads that judge."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import IO, ParamSpec, TypeVar

from django.db import connection

from menshen.support.errors import Refusal
from moderation.engine.limits import MAX_MAIL_BYTES

logger = logging.getLogger(__name__)
MAX_CONNECTIONS = 256  # Postfix runs up to 100 smtpd and 100 cleanup processes
# A mail waits in a spool, and is in memory only while one of these threads has it.
_judges = ThreadPoolExecutor(2, "judge")
Conversation = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ProtocolError(Exception):
    """The client said something that its protocol does not allow, or passed a limit."""


class Unavailable(Exception):
    """The mail could not be judged or stored, so its sender should try again."""


def serve(converse: Conversation, host: str, port: int, ready: Callable[[], None]) -> None:
    """Listen until SIGINT or SIGTERM."""
    asyncio.run(_serve(converse, host, port, ready))


async def listen(converse: Conversation, host: str, port: int) -> asyncio.Server:
    places = asyncio.Semaphore(MAX_CONNECTIONS)

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.transport.set_write_buffer_limits(0)  # so that `drain` leaves nothing for `abort` to drop
        try:
            if places.locked():
                raise ProtocolError(f"{MAX_CONNECTIONS} connections are already open")
            async with places:
                await converse(reader, writer)
        except (ProtocolError, TimeoutError) as error:
            logger.warning("Closed a connection: %s", str(error) or "it took too long")
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass  # the client left, or this process is stopping
        finally:
            writer.transport.abort()  # a polite close would wait for ever on a client that does not read

    try:
        return await asyncio.start_server(attend, host, port, backlog=MAX_CONNECTIONS)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error.strerror}). Try another --port.") from None


async def _serve(converse: Conversation, host: str, port: int, ready: Callable[[], None]) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    with closing(await listen(converse, host, port)):
        ready()
        await stopped.wait()


async def in_thread(work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Run a service. Any failure but a ProtocolError is logged, and raised as Unavailable."""

    def run() -> Result:
        try:
            return work(*args, **kwargs)
        except ProtocolError:
            raise
        except Exception as error:
            logger.exception("A mail could not be filtered, so its sender was told to try again.")
            connection.close()
            raise Unavailable from error

    return await asyncio.get_running_loop().run_in_executor(_judges, run)


def new_spool() -> IO[bytes]:
    return SpooledTemporaryFile(2**18)


def read_spool(spool: IO[bytes]) -> bytes:
    """The mail; of one that is too large, just enough for the reader to say so."""
    size = spool.tell()
    spool.seek(0)
    return spool.read(min(size, MAX_MAIL_BYTES + 1))

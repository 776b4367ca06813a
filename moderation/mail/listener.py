"""What the listeners share: the socket and its limits."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing

from menshen.support.errors import Refusal
from moderation.mail.errors import ProtocolError
from moderation.mail.judge import Judge

logger = logging.getLogger(__name__)
MAX_CONNECTIONS = 256  # Postfix runs up to 100 smtpd and 100 cleanup processes
Conversation = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


async def serve(converse: Conversation, judge: Judge, host: str, port: int, ready: Callable[[], None]) -> None:
    """Listen until SIGINT or SIGTERM."""
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    with closing(await listen(converse, host, port)):
        ready()
        await stopped.wait()
    await judge.stop()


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
        except asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError:
            pass  # the client left, or this process is stopping
        finally:
            writer.transport.abort()  # a polite close would wait for ever on a client that does not read

    try:
        return await asyncio.start_server(attend, host, port, backlog=MAX_CONNECTIONS)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error.strerror}). Try another --port.") from None


async def send(writer: asyncio.StreamWriter, chunks: Iterable[bytes], seconds: float) -> None:
    deadline = asyncio.get_running_loop().time() + seconds
    for chunk in chunks:
        writer.write(chunk)
        if writer.transport.get_write_buffer_size():
            async with asyncio.timeout_at(deadline):
                await writer.drain()
        if writer.is_closing():
            raise ConnectionResetError

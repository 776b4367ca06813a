"""The milter listener."""

import asyncio
import socket
from dataclasses import dataclass

from moderation.mail import milter_protocol as protocol
from moderation.mail.errors import ProtocolError, Unavailable
from moderation.mail.judge import Judge, in_thread
from moderation.mail.listener import send
from moderation.mail.spool import CHUNK_BYTES
from moderation.mail.tags import tags_for
from moderation.services.scenes import served_scene

IDLE_SECONDS = 3600  # Postfix says nothing while its client uploads a mail
PACKET_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Milter:
    judge: Judge

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session, unread, patience = protocol.Session(), bytearray(), PACKET_SECONDS
        try:
            while True:
                for command, data in await _read_packets(reader, writer, unread, patience):
                    if command == protocol.QUIT:
                        return
                    if command == protocol.END_OF_MAIL:
                        session.mail.write(data)
                        answer = await self._finish(session)
                        session.reset()
                    else:
                        answer = session.receive(command, data)
                    if answer:
                        await send(writer, [answer], PACKET_SECONDS)
                patience = IDLE_SECONDS
        finally:
            session.reset()

    async def _finish(self, session: protocol.Session) -> bytes:
        mail = session.mail
        if not mail.envelope.recipients:
            raise ProtocolError("a mail had no recipients")
        try:
            if mail.has_too_many_tags and not (await in_thread(served_scene, self.judge.scene)).scene.shadow:
                return protocol.TOO_MANY_TAGS
            filtered = await self.judge.filter(mail.spool, mail.envelope)
        except Unavailable:
            return protocol.TRY_AGAIN
        return session.final_answer(filtered.fate, tags_for(filtered))


async def _read_packets(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, unread: bytearray, patience: float
) -> list[tuple[bytes, bytes]]:
    """All the packets that have come, and at least one. `unread` keeps the start of the next."""
    async with asyncio.timeout(PACKET_SECONDS if unread else patience) as limit:
        while chunk := await reader.read(CHUNK_BYTES):
            _acknowledge(writer)
            starts_packet = not unread
            unread += chunk
            if packets := protocol.take_packets(unread):
                return packets
            if starts_packet:
                limit.reschedule(asyncio.get_running_loop().time() + PACKET_SECONDS)
    raise asyncio.IncompleteReadError(b"", None)


def _acknowledge(writer: asyncio.StreamWriter) -> None:
    """After a packet that gets no answer, Postfix sends no more until TCP acknowledges it, which Linux delays 40 ms."""
    if hasattr(socket, "TCP_QUICKACK") and not writer.is_closing():
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

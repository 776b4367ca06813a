"""The milter listener."""

import asyncio
from dataclasses import dataclass

from moderation.mail import milter_protocol as protocol
from moderation.mail.listener import ProtocolError, Unavailable, in_thread, read_spool
from moderation.mail.tags import tags_for
from moderation.services.mail_intake import MailOptions, filter_mail
from moderation.services.scenes import served_scene

IDLE_SECONDS = 3600  # Postfix says nothing while its client uploads a mail
PACKET_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Milter:
    scene: str

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = protocol.Session()
        try:
            command, data = await _read_packet(reader, PACKET_SECONDS)
            while command != protocol.QUIT:
                if command == protocol.END_OF_MAIL:
                    session.mail.write(data)
                    answer = await self._finish(session)
                    session.reset()
                else:
                    answer = session.receive(command, data)
                if answer:
                    writer.write(answer)
                    async with asyncio.timeout(PACKET_SECONDS):
                        await writer.drain()
                command, data = await _read_packet(reader, IDLE_SECONDS)
        finally:
            session.reset()

    async def _finish(self, session: protocol.Session) -> bytes:
        if not session.mail.envelope.recipients:
            raise ProtocolError("a mail had no recipients")
        try:
            return await in_thread(self._filter, session)
        except Unavailable:
            return protocol.TRY_AGAIN

    def _filter(self, session: protocol.Session) -> bytes:
        mail = session.mail
        if mail.has_too_many_tags and not served_scene(self.scene).scene.shadow:
            return protocol.TOO_MANY_TAGS
        filtered = filter_mail(read_spool(mail.spool), MailOptions(self.scene), envelope=mail.envelope)
        return session.final_answer(filtered.fate, tags_for(filtered))


async def _read_packet(reader: asyncio.StreamReader, patience: float) -> tuple[bytes, bytes]:
    async with asyncio.timeout(patience) as limit:
        size = int.from_bytes(await reader.readexactly(4))
        if not 0 < size <= protocol.MAX_PACKET_BYTES:
            raise ProtocolError(f"a milter packet cannot have {size:,} bytes")
        limit.reschedule(asyncio.get_running_loop().time() + PACKET_SECONDS)
        body = await reader.readexactly(size)
    return body[:1], body[1:]

"""The spamd listener."""

import asyncio
import zlib
from dataclasses import dataclass
from typing import IO

from menshen.support.errors import Refusal
from moderation.mail import spamd_protocol as protocol
from moderation.mail.listener import Unavailable, in_thread, new_spool, read_spool
from moderation.mail.spamd_protocol import Request, RequestError
from moderation.mail.tags import retag, tags_for
from moderation.models import Label
from moderation.services.mail_intake import MailOptions, filter_mail
from moderation.services.mail_samples import forget_mail, learn_mail

TRANSFER_SECONDS = 60  # to send the request, and again to take the reply
CHUNK_BYTES = 2**16


@dataclass(frozen=True, slots=True)
class Spamd:
    scene: str
    allow_tell: bool = False

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with new_spool() as spool, new_spool() as reply:
            try:
                async with asyncio.timeout(TRANSFER_SECONDS):
                    request = await _receive(reader, spool)
                if request.command == "PING":
                    reply.write(protocol.PONG)
                elif request.command != "SKIP":
                    await in_thread(self._tell if request.command == "TELL" else self._check, request, spool, reply)
            except RequestError as error:
                writer.write(protocol.failure(error.code, str(error)))
                raise
            except Unavailable:
                writer.write(protocol.failure(protocol.TEMPORARY_FAILURE, "EX_TEMPFAIL"))
                return
            async with asyncio.timeout(TRANSFER_SECONDS):
                reply.seek(0)
                while chunk := reply.read(CHUNK_BYTES):
                    writer.write(chunk)
                    await writer.drain()

    def _check(self, request: Request, spool: IO[bytes], reply: IO[bytes]) -> None:
        size, raw = spool.tell(), read_spool(spool)
        filtered = filter_mail(raw, MailOptions(self.scene))
        tags = tags_for(filtered)
        body, copied_from = b"", size
        match request.command:
            case "SYMBOLS":
                body = ",".join(tags.symbols).encode()
            case "REPORT" | "REPORT_IFSPAM" if tags.is_spam or request.command == "REPORT":
                body = protocol.report(filtered, tags)
            case "HEADERS":
                body, _ = retag(raw, tags)
            case "PROCESS":
                body, copied_from = retag(raw, tags)
        reply.write(protocol.verdict_head(request, tags, len(body) + size - copied_from) + body)
        spool.seek(copied_from)
        while chunk := spool.read(CHUNK_BYTES):
            reply.write(chunk)

    def _tell(self, request: Request, spool: IO[bytes], reply: IO[bytes]) -> None:
        if not self.allow_tell:
            raise RequestError("TELL is switched off; start spamd with --allow-tell", protocol.UNAVAILABLE)
        label, raw, done = request.headers.get("message-class", ""), read_spool(spool), []
        if request.asks_to("set") and (request.asks_to("remove") or label not in Label.values):
            raise RequestError("Set needs a Message-class of spam or ham, and no Remove")
        try:
            if request.asks_to("set"):
                learn_mail(raw, label, self.scene)
                done.append("DidSet: local")
            elif request.asks_to("remove") and forget_mail(raw, self.scene):
                done.append("DidRemove: local")
        except Refusal as refusal:
            raise RequestError(str(refusal), protocol.DATA_ERROR) from None
        reply.write(protocol.success(*done))


async def _receive(reader: asyncio.StreamReader, spool: IO[bytes]) -> Request:
    first_line = await _read_line(reader)
    if not first_line:
        raise asyncio.IncompleteReadError(b"", None)
    command, version = protocol.parse_first_line(first_line)
    if command in ("PING", "SKIP"):
        return Request(command, version, {}, 0)
    lines = []
    while (line := await _read_line(reader)).strip():
        lines.append(line)
        if len(lines) > protocol.MAX_HEAD_LINES:
            raise RequestError("the request has too many headers")
    request = protocol.parse_request(first_line, lines)
    await _receive_mail(reader, request, spool)
    return request


async def _read_line(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise RequestError("a line of the request is too long") from None


async def _receive_mail(reader: asyncio.StreamReader, request: Request, spool: IO[bytes]) -> None:
    inflater = zlib.decompressobj() if request.is_compressed else None
    left = protocol.MAX_REQUEST_BYTES + 1 if request.length is None else request.length
    while left and (chunk := await reader.read(min(left, 2**12 if inflater else CHUNK_BYTES))):
        left -= len(chunk)
        if inflater and inflater.eof:
            raise RequestError("data follows the compressed mail", protocol.DATA_ERROR)
        try:
            spool.write(inflater.decompress(chunk) if inflater else chunk)  # zlib expands at most about 1,000 times
        except zlib.error:
            raise RequestError("the mail is not valid zlib data", protocol.DATA_ERROR) from None
        protocol.check_size(spool.tell())
    if (left and request.length) or (inflater and not inflater.eof):
        raise RequestError("the mail was cut short", protocol.DATA_ERROR)

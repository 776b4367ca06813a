"""The spamd listener."""

import asyncio
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain

from menshen.support.errors import Refusal
from moderation.mail import spamd_protocol as protocol
from moderation.mail.errors import Unavailable
from moderation.mail.judge import Judge, in_thread
from moderation.mail.listener import send
from moderation.mail.spamd_protocol import Request, RequestError
from moderation.mail.spool import CHUNK_BYTES, Spool
from moderation.mail.tags import Tags, retag, tags_for
from moderation.models import Label
from moderation.services.mail_samples import forget_mail, learn_mail

TRANSFER_SECONDS = 60  # to send the request, and again to take the reply


@dataclass(frozen=True, slots=True)
class Spamd:
    judge: Judge
    allow_tell: bool = False

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(Spool()) as mail, closing(Spool()) as head, ExitStack() as until_sent:
            try:
                async with asyncio.timeout(TRANSFER_SECONDS):
                    request = await _receive(reader, mail)
                until_sent.enter_context(self.judge.replying())
                reply = await self._answer(request, mail, head)
            except RequestError as error:
                writer.write(protocol.failure(error.code, str(error)))
                raise
            except Unavailable:
                reply = [protocol.failure(protocol.TEMPORARY_FAILURE, "EX_TEMPFAIL")]
            await send(writer, reply, TRANSFER_SECONDS)

    async def _answer(self, request: Request, mail: Spool, head: Spool) -> Iterable[bytes]:
        match request.command:
            case "PING":
                return [protocol.PONG]
            case "SKIP":
                return []
            case "TELL":
                return [await in_thread(self._tell, request, mail)]
        filtered = await self.judge.filter(mail)
        tags = tags_for(filtered)
        if request.wants_mail_back:
            return await in_thread(_retagged, request, tags, mail, head)
        return [protocol.verdict_reply(request, filtered, tags)]

    def _tell(self, request: Request, mail: Spool) -> bytes:
        if not self.allow_tell:
            raise RequestError("TELL is switched off; start spamd with --allow-tell", protocol.UNAVAILABLE)
        label, raw, done = request.headers.get("message-class", ""), mail.read(), []
        if request.asks_to("set") and (request.asks_to("remove") or label not in Label.values):
            raise RequestError("Set needs a Message-class of spam or ham, and no Remove")
        try:
            if request.asks_to("set"):
                learn_mail(raw, label, self.judge.scene)
                done.append("DidSet: local")
            elif request.asks_to("remove") and forget_mail(raw, self.judge.scene):
                done.append("DidRemove: local")
        except Refusal as refusal:
            raise RequestError(str(refusal), protocol.DATA_ERROR) from None
        return protocol.success(*done)


def _retagged(request: Request, tags: Tags, mail: Spool, head: Spool) -> Iterable[bytes]:
    """The reply to PROCESS or HEADERS. Its headers wait in `head`, since a mail can be all headers."""
    headers, body_start = retag(mail.read(), tags)
    copied_from = body_start if request.command == "PROCESS" else mail.size
    head.write(protocol.verdict_head(request, tags, len(headers) + mail.size - copied_from) + headers)
    return chain(head.chunks(), mail.chunks(copied_from))


async def _receive(reader: asyncio.StreamReader, spool: Spool) -> Request:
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
    request = protocol.parse_request(command, version, lines)
    await _receive_mail(reader, request, spool)
    return request


async def _read_line(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise RequestError("a line of the request is too long") from None


async def _receive_mail(reader: asyncio.StreamReader, request: Request, spool: Spool) -> None:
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
        protocol.check_size(spool.size)
    if (left and request.length) or (inflater and not inflater.eof):
        raise RequestError("the mail was cut short", protocol.DATA_ERROR)

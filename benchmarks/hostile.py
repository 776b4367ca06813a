"""Texts and mails that are made to cost as much as they can."""

import base64
import random
from collections.abc import Iterator


def hostile_texts(length: int) -> Iterator[tuple[str, str]]:
    choose = random.Random(1).choices
    yield "one Han character", "牛" * length
    yield "one letter", "a" * length
    yield "one sign", "*" * length
    yield "noise", "".join(choose("*.-_ ,!$@|+😀", k=length))
    yield "rare characters", "".join(map(chr, choose(range(0x4E00, 0x9FA6), k=length)))
    yield "one disguised word", "加薇信" * (length // 3)


def hostile_mails(size: int) -> Iterator[tuple[str, bytes]]:
    def fill(unit: bytes) -> bytes:
        return unit * (size // len(unit))

    multipart, html = b"Content-Type: multipart/mixed; boundary=b\n\n", b"Content-Type: text/html\n\n"
    attachment = b"--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n"
    yield "attachment", multipart + b"--b\n\nhello\n" + attachment + fill(base64.encodebytes(bytes(range(57))))
    yield "GBK text", b"Content-Type: text/plain; charset=gb2312\n\n" + fill("今天下午开会。\n".encode("gbk"))
    yield "blank lines", b"Subject: a\n" + fill(b"\n")
    yield "nested tags", html + fill(b"<div>")
    yield "entities", html + fill(b"&lt")
    yield "one tag", html + b"<a " + fill(b"a=b ")
    yield "one comment", html + b"<!--" + fill(b"- ")
    yield "parts", multipart + fill(b"--b\n\nx\n")
    yield "false boundaries", multipart + fill(b"--bb\n")
    yield "headers", fill(b"To: a\n")
    yield "base64 padding", b"Content-Transfer-Encoding: base64\n\n" + fill(b"YQ==")
    yield "soft breaks", b"Content-Type: image/png\nContent-Transfer-Encoding: quoted-printable\n\n" + fill(b"=\r")
    yield "uuencoded lines", b"Content-Transfer-Encoding: x-uuencode\n\n" + fill(b"!A\n")
    yield "styled tags", html + fill(b'<img alt=a style="font-size:0">')

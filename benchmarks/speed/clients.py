"""Talking to Menshen as its users do: over HTTP, through `scan`, and as a mail server."""

import json
import re
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from benchmarks.installation import MANAGE, Listener
from benchmarks.speed.costs import Cost, Meter
from benchmarks.speed.site import Site
from moderation.engine.records import BATCH_RECORDS

HEADER = re.compile(rb"^([!-9;-~]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)
BARE_VIEW = [sys.executable, "-m", "granian", "--interface=wsgi", "--blocking-threads=8", "--log-level=error"]
BARE_VIEW += ["benchmarks.speed.bare_view:application"]


class Web:
    """Each thread keeps one connection. Any answer but a success raises."""

    def __init__(self, server: Listener, headers: dict[str, str]) -> None:
        self.pid, self.port = server
        self._headers = headers
        self._own = threading.local()

    def request(self, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
        if not hasattr(self._own, "connection"):
            self._own.connection = HTTPConnection("127.0.0.1", self.port)
        headers = {**self._headers, "Content-Type": content_type}
        self._own.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self._own.connection.getresponse()
        content: bytes = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {content[:300]!r}")
        return content

    def post(self, path: str, **fields: object) -> Any:
        return json.loads(self.request(path, json.dumps(fields).encode()))

    def close(self) -> None:
        if hasattr(self._own, "connection"):
            self._own.connection.close()


@contextmanager
def serving(site: Site, *command: object) -> Iterator[Web]:
    """A new web process, so that no row has the memory of another feature."""
    headers = site.credentials
    with site.listening(*command or [*MANAGE, "web"]) as server:
        web = Web(server, headers)
        try:
            yield web
        finally:
            web.close()


def time_scan(site: Site, path: Path, records: int, *options: str) -> Cost:
    """The cost of a record, start-up aside. A batch of filler before the file ends the start; one after, the exit."""
    filler = site.folder / "filler.txt"
    filler.write_text("好\n" * BATCH_RECORDS, encoding="utf-8")
    with site.running([*MANAGE, "scan", filler, path, filler, *options], stdout=subprocess.PIPE, bufsize=2**16) as scan:
        answers = scan.stdout

        def read(count: int) -> float:
            if sum(1 for _ in islice(answers or (), count)) < count:
                raise RuntimeError(f"scan gave too few answers for {path}")
            return time.perf_counter()

        started, meter = read(BATCH_RECORDS), Meter(scan.pid)
        moments = [started, *(read(min(BATCH_RECORDS, records - done)) for done in range(0, records, BATCH_RECORDS))]
        return meter.cost([end - start for start, end in pairwise(moments)]).per(records / (len(moments) - 1))


def ask_spamd(port: int, raw: bytes) -> None:
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"SYMBOLS SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b" % (len(raw), raw))
        if b"EX_OK" not in (answer := client.makefile("rb").read()):
            raise RuntimeError(f"spamd answered {answer[:300]!r}")


def ask_milter(port: int, raw: bytes) -> None:
    """As Postfix does for an SMTP connection that brings one mail: it waits three times, and sends macros."""
    head, _, body = raw.partition(b"\n\n")
    headers = [b"L%b\0%b\0" % field for field in HEADER.findall(head)]
    chunks = [b"B" + body[start : start + 65535] for start in range(0, len(body), 65535)]
    steps = {  # the answer that ends each, and its packets
        b"O": [b"O" + struct.pack("!III", 6, 0x1FF, 0x1FFFFF)],
        b"c": [b"Chost\x004\x00\x19127.0.0.1\0", b"M<a@sender.test>\0", b"R<b@example.test>\0"],
        b"a": [*headers, b"N", *chunks, b"E"],
    }
    with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as answers:
        for expected, packets in steps.items():
            sent = [each for packet in packets for each in (b"D" + packet[:1] + b"i\0QUEUEID\0", packet)]
            client.sendall(b"".join(len(each).to_bytes(4) + each for each in sent))
            while (answer := answers.read(int.from_bytes(answers.read(4)))).startswith((b"h", b"m")):
                pass  # the headers to add and to remove
            if not answer.startswith(expected):
                raise RuntimeError(f"the milter answered {answer[:300]!r}")

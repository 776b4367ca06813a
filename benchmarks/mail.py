"""Raw mail a CPU-second, beside bogofilter in bulk mode; the listeners' speed; and 25 MB mails through spamd.

python -m benchmarks.mail DATA_FOLDER    (needs Debian's bogofilter)
"""

import re
import resource
import socket
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.installation import MANAGE, Installation, cpu_seconds, free_port
from benchmarks.mail_reader import large_mails, members

CORPORA = {"spamassassin": 10_000, "ccert-content": 30_000}  # the test mail is repeated up to this many
LISTENER_MAILS = 1000
CLIENTS = (1, 20)  # Postfix, by default, makes 20 deliveries at a time to one server
HEADER = re.compile(rb"^([!-9;-~]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)
STARTER_LEXICON = Path(__file__).resolve().parents[1] / "lexicon/starter/entries.csv"


def read_mails(corpus: Path, pattern: str) -> list[bytes]:
    return [raw for archive in sorted(corpus.glob(f"{pattern}.tar.gz")) for raw in members(archive).values()]


def write_mbox(path: Path, mails: list[bytes]) -> Path:
    with path.open("wb") as mbox:
        for raw in mails:
            escaped = re.sub(rb"\n(>*From )", rb"\n>\1", re.sub(rb"\AFrom .*\n", b"", raw))
            mbox.write(b"From sender Thu Jan  1 00:00:00 1970\n" + escaped.rstrip(b"\n") + b"\n\n")
    return path


def bogofilter(folder: Path, option: str, mbox: Path) -> tuple[float, int]:
    """Its CPU-seconds, and the lines that it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["bogofilter", "-C", "-d", str(folder), "-M", option, "-I", str(mbox)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout  # its exit code is the verdict
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output.count(b"\n")


def train_both(corpus: Path, site: Installation) -> None:
    for label, option in (("ham", "-n"), ("spam", "-s")):
        mbox = write_mbox(site.home / "train.mbox", read_mails(corpus, f"train-{label}"))
        site.run("import_samples", mbox, "--label", label, "--scene", "mail")
        bogofilter(site.home, option, mbox)
    site.run("train", "--scene", "mail")


def report_scan(title: str, site: Installation, mbox: Path, one: Path) -> None:
    site.run("scan", one, "--scene", "mail")  # fills the caches
    start = site.run("scan", one, "--scene", "mail").cpu_seconds
    cost = site.run("scan", mbox, "--scene", "mail")
    count = cost.output.count("\n")
    print(
        f"{title}: {count / cost.cpu_seconds:,.0f} mails a CPU-second ({count:,} mails);"
        f" {count / (cost.cpu_seconds - start):,.0f} without its start of {start:.1f} CPU-s"
    )


def ask_spamd(port: int, raw: bytes) -> str:
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"SYMBOLS SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b" % (len(raw), raw))
        status, _, symbols = client.makefile("rb").read().decode().partition("\r\n\r\n")
    if "EX_OK" not in status:
        sys.exit(status)
    return symbols


def ask_milter(port: int, raw: bytes) -> None:
    """As Postfix does for an SMTP connection that brings one mail: it waits three times, and sends macros."""
    head, _, body = raw.partition(b"\n\n")
    headers = [(b"L", b"%b\0%b\0" % field) for field in HEADER.findall(head)]
    chunks = [(b"B", body[start : start + 65535]) for start in range(0, len(body), 65535)]
    steps = [
        ([(b"O", struct.pack("!III", 6, 0x1FF, 0x1FFFFF))], b"O"),
        ([(b"C", b"host\x004\x00\x19192.0.2.7\0"), (b"M", b"<a@sender.test>\0"), (b"R", b"<b@example.test>\0")], b"c"),
        ([*headers, (b"N", b""), *chunks, (b"E", b"")], b"a"),
    ]
    with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as answers:
        for packets, expected in steps:
            sent = [each for name, data in packets for each in (b"D" + name + b"i\0QUEUEID\0", name + data)]
            client.sendall(b"".join(len(each).to_bytes(4) + each for each in sent))
            while (answer := answers.read(int.from_bytes(answers.read(4))))[:1] in (b"h", b"m"):
                pass
            if answer[:1] != expected:
                sys.exit(f"the milter answered {answer!r}")


def report_listener(title: str, site: Installation, listener: str, mails: list[bytes]) -> None:
    port = free_port()
    ask = partial(ask_spamd if listener == "spamd" else ask_milter, port)
    with site.running(*MANAGE, listener, "--port", port, port=port) as process:
        for raw in mails[::10]:  # fills the caches
            ask(raw)
        for clients in CLIENTS:
            before = cpu_seconds(process)
            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(ask, mails))
            speed = len(mails) / (cpu_seconds(process) - before)
            print(f"{title}, {listener}, {clients} at a time, each stored: {speed:,.0f} mails a CPU-second")


def report_large(site: Installation) -> None:
    port = free_port()
    with site.running(*MANAGE, "spamd", "--port", port, port=port) as spamd:
        for name, raw in large_mails():
            before, started = cpu_seconds(spamd), time.perf_counter()
            symbols = ask_spamd(port, raw)
            cost = f"{time.perf_counter() - started:.2f} s, {cpu_seconds(spamd) - before:.2f} CPU-s"
            print(f"25 MB, {name}: {cost}, {spamd.memory_info().rss >> 20} MB after it; {symbols}")


def main(data: Path) -> None:
    for name, count in CORPORA.items():
        with tempfile.TemporaryDirectory() as folder:
            site, corpus = Installation(Path(folder)), data / "mail" / name
            train_both(corpus, site)
            mails = list(islice(cycle(read_mails(corpus, "test-*")), count))
            mbox, one = write_mbox(site.home / "test.mbox", mails), write_mbox(site.home / "one.mbox", mails[:1])
            seconds, answers = bogofilter(site.home, "-T", mbox)
            print(f"{name}, bogofilter: {answers / seconds:,.0f} mails a CPU-second ({answers:,} mails)")
            report_scan(f"{name}, scan, empty lexicon", site, mbox, one)
            site.run("import_lexicon", STARTER_LEXICON)
            report_scan(f"{name}, scan, starter lexicon", site, mbox, one)
            for listener in ("spamd", "milter"):
                report_listener(name, site, listener, mails[:: count // LISTENER_MAILS])
            if name == "ccert-content":
                report_large(site)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

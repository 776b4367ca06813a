"""Raw mail a CPU-second, beside bogofilter in bulk mode; the listeners' speed; and 25 MB mails through spamd.

python -m benchmarks.mail DATA_FOLDER    (needs Debian's bogofilter)
"""

import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.installation import MANAGE, Installation, cpu_seconds, free_port
from benchmarks.mail_reader import large_mails, members

CORPORA = {"spamassassin": 10_000, "ccert-content": 30_000}  # the test mail is repeated up to this many
LISTENER_MAILS = 1000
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


def check(port: int, raw: bytes) -> str:
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"SYMBOLS SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b" % (len(raw), raw))
        status, _, symbols = client.makefile("rb").read().decode().partition("\r\n\r\n")
    if "EX_OK" not in status:
        sys.exit(status)
    return symbols


def report_spamd(title: str, site: Installation, mails: list[bytes], *, with_large: bool) -> None:
    port = free_port()
    with site.running(*MANAGE, "spamd", "--port", port, port=port) as spamd:
        before = cpu_seconds(spamd)
        for raw in mails:
            check(port, raw)
        print(f"{title}, spamd, each stored: {len(mails) / (cpu_seconds(spamd) - before):,.0f} mails a CPU-second")
        for name, raw in large_mails() if with_large else ():
            before, started = cpu_seconds(spamd), time.perf_counter()
            symbols = check(port, raw)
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
            report_spamd(name, site, mails[:: count // LISTENER_MAILS], with_large=name == "ccert-content")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

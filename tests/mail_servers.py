"""Mail servers for tests, all on loopback: a sink, a private Postfix that delivers only to it, and our listeners."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from benchmarks.servers import free_port, wait_for
from moderation.mail.listener import listen
from tests.conftest import need_program
from tests.installation import ROOT

MAIN_CF = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = mx.example.test
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mydestination =
mynetworks = 192.0.2.1/32
relay_domains = example.test
relayhost = [127.0.0.1]:{sink_port}
alias_maps =
local_header_rewrite_clients =
smtp_dns_support_level = disabled
smtp_host_lookup = native
smtpd_peername_lookup = no
smtpd_client_connection_count_limit = 0
in_flow_delay = 0
"""
MASTER_CF = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
smtp unix - - n - - smtp
relay unix - - n - - smtp
error unix - - n - - error
retry unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""


def ask_spamd(port, request):
    with socket.create_connection(("127.0.0.1", port), timeout=60) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read()


@contextmanager
def launched(site, *arguments, **options):
    """One of an installation's commands, until the block ends."""
    with subprocess.Popen([*site.program, *map(str, arguments)], env=site.env, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def documented(file_name):
    """The lines that docs/mail.md gives for one of Postfix's files."""
    return re.search(rf"^# {file_name}\n(.*?)^```", (ROOT / "docs/mail.md").read_text(), re.S | re.M)[1]


class Sink:
    """An SMTP server that keeps what it is given. `refused` maps a recipient, or "DATA", to a reply."""

    def __init__(self):
        self.port, self.mails, self.refused = free_port(), [], {}
        self.on_mail = lambda: None
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="sink.test", ready_timeout=60)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refused:
            envelope.rcpt_tos.append(address)
        return self.refused.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.refused:
            self.on_mail()
            self.mails.append(envelope)
        return self.refused.get("DATA", "250 OK")

    def next_mail(self):
        wait_for(lambda: self.mails)
        return self.mails.pop(0)


class Postfix:
    def __init__(self, sink_port):
        self._program = need_program("postfix")
        if os.geteuid():
            pytest.skip("Postfix starts only as root")
        self.port, self.milter_port, self.release_port = free_port(), free_port(), free_port()
        self._sink_port = sink_port

    def __enter__(self):
        # Not among pytest's folders, which Postfix could not enter once it has dropped its privileges.
        self.folder = Path(tempfile.mkdtemp(prefix="menshen-postfix-", dir="/tmp"))
        self.folder.chmod(0o755)
        self._config = self.folder / "config"
        self._config.mkdir()
        (self.folder / "queue").mkdir()
        main = MAIN_CF.format(folder=self.folder, sink_port=self._sink_port)
        master = MASTER_CF.format(port=self.port)
        self._write("main.cf", main + documented("main.cf").replace("11332", str(self.milter_port)))
        self._write("master.cf", master + documented("master.cf").replace("10026", str(self.release_port)))
        self._run("start")
        return self

    def __exit__(self, *_):
        self._run("stop")
        shutil.rmtree(self.folder)

    def _write(self, name, text):
        (self._config / name).write_text(text)
        os.utime(self._config / name, (0, 0))  # Postfix waits for a file that has only just changed

    def _run(self, action):
        done = subprocess.run([self._program, "-c", self._config, action], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr + (self.folder / "log").read_text()

    def swaks(self, raw, sender="li@sender.test", to="wang@example.test"):
        """Send a mail, and return the server's last word on it."""
        options = ["--server", f"127.0.0.1:{self.port}", "--helo", "sender.test", "--from", sender, "--to", to]
        data = re.sub(rb"(?m)^\.", b"..", raw) + b".\r\n"
        command = [need_program("swaks"), *options, "--no-data-fixup", "--suppress-data", "--data", "-"]
        transcript = subprocess.run(command, input=data, capture_output=True, timeout=120).stdout.decode()
        return re.findall(r"^<[-*]+ +(.*)", transcript, re.M)[-2]


@contextmanager
def listening(converse, port):
    """One of our listeners, in a thread of this process, so that it shares the tests' database."""
    started, controls = threading.Event(), []

    async def run():
        async with await listen(converse, "127.0.0.1", port):
            controls.extend([asyncio.get_running_loop(), asyncio.Event()])
            started.set()
            await controls[1].wait()

    thread = threading.Thread(target=asyncio.run, args=[run()])
    thread.start()
    assert started.wait(60)
    try:
        yield port
    finally:
        loop, stop = controls
        loop.call_soon_threadsafe(stop.set)
        thread.join()

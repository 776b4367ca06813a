"""A real installation in a folder of its own, driven as a user would: commands, `start` and HTTP."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from django.conf import settings

from benchmarks.servers import free_port, wait_for

ROOT = Path(__file__).resolve().parents[1]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Installation:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(mode=0o700)
        (self.home / "cache").symlink_to(settings.SHARED_CACHE)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DJANGO_", "DATABASE_URL", "REDIS_URL"))}
        self.env = {**inherited, "MENSHEN_HOME": str(self.home), **environment}
        self.program = [sys.executable, ROOT / "manage.py"]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        # A connection for each call, since tests kill the server between calls.
        self._http = httpx.Client(base_url=self.url, headers={"Connection": "close"}, timeout=120, trust_env=False)
        self.process = None
        self.key = self.password = None

    def run(self, *arguments, stdin=None, check=True):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=600
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *options):
        """Start everything, and return what `start` printed."""
        command = [*self.program, "start", "--port", str(self.port), *options]
        out, log = self.folder / "start.out", self.folder / "start.log"
        log.touch()
        earlier = len(self.log)

        def has_failed():
            return self.process.poll() is not None or "restarting it" in self.log[earlier:]

        with out.open("w") as stdout, log.open("a") as stderr:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdout=stdout, stderr=stderr, start_new_session=True
            )
        wait_for(lambda: "Ctrl-C" in out.read_text() or has_failed(), 600)
        assert not has_failed(), self.log
        printed = out.read_text()
        self.key = self.key or re.search(r"Bearer (\w+)", printed)[1]
        self.password = self.password or re.search(r"Password: (\S+)", printed)[1]
        return printed

    @property
    def log(self):
        return (self.folder / "start.log").read_text()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        """A supervised child, such as "worker scoring"."""
        supervised = psutil.Process(self.process.pid).children()
        return next(child for child in filter(is_running, supervised) if " ".join(child.cmdline()).endswith(name))

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    def kill_everything(self):
        for process in [self.process, *self.children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def call(self, path, body=None, *, method=None, key=None):
        """The status and the JSON of an API call."""
        headers = {"Authorization": f"Bearer {key or self.key}"}
        response = self._http.request(method or ("GET" if body is None else "POST"), path, json=body, headers=headers)
        return response.status_code, response.json() if response.content else None

    def moderate(self, text, **fields):
        status, answer = self.call("/api/v1/moderate", {"text": text, **fields})
        assert status == 200, answer
        return answer

    def message(self, message_id):
        return self.call(f"/api/v1/messages/{message_id}")[1]

    def scored(self, message_id, *, key=None):
        """The message, once a worker has given its verdict."""
        path = f"/api/v1/messages/{message_id}"
        return wait_for(lambda: (message := self.call(path, key=key)[1])["status"] != "pending" and message)

    def score_later(self, text, *, key=None):
        status, accepted = self.call("/api/v1/messages", {"text": text}, key=key)
        assert status == 202, accepted
        return self.scored(accepted["id"], key=key)

    def sign_in(self, page, username="admin", password=None):
        page.goto(self.url)
        page.fill("[name=username]", username)
        page.fill("[name=password]", password or self.password)
        page.press("[name=password]", "Enter")
        page.wait_for_url(lambda url: "login" not in url)

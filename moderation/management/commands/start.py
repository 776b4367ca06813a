import fcntl
import shlex
import socket
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection

from menshen.celery import DELIVERY, SCORING, TRAINING
from menshen.supervisor import supervise
from menshen.support import commands, preflight
from menshen.support.wake import wake
from moderation.demo.folder import enter_demo
from moderation.services import first_run, runs, warming
from moderation.services.keys import find_grant

HOST = "127.0.0.1"


class Command(commands.Command):
    help = "Run everything on 127.0.0.1: the web server, the Celery workers and beat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=commands.port_number, default=8000)
        parser.add_argument("--demo", action="store_true", help="show made-up data, kept apart from the real")

    def handle(self, *args: Any, **options: Any) -> None:
        port = options["port"]
        commands.leave_current_folder()
        if options["demo"]:
            _check_free(port)
            enter_demo(port)
        with _only_start():
            _check_free(port)
            call_command("migrate", verbosity=0, skip_checks=True)
            preflight.check_servers(web=True)  # the children would refuse too, and be restarted for ever
            warming.build_apart()
            first_run.fill_empty_lexicon()
            wake(runs.TASK)  # catches up on a missed night
            connection.close()
            children = [
                ["web", f"--port={port}"],
                *(["worker", queue] for queue in (SCORING, TRAINING, DELIVERY)),
                ["beat"],
            ]
            supervise(children, is_ready=lambda: _answers(port), on_ready=lambda: self._welcome(port))

    def _welcome(self, port: int) -> None:
        # The password is made only now, so that a start that fails cannot swallow it.
        password = first_run.create_admin()
        lines = [f"Menshen is running at http://{HOST}:{port}/", f"Data folder: {settings.HOME}"]
        if password:
            lines += ["Sign in (the password is shown only this once):", f"  Username: {first_run.ADMIN_NAME}"]
            lines += [f"  Password: {password}"]
        lines += [
            "Try it:",
            f'  curl http://{HOST}:{port}/api/v1/moderate -H "Authorization: Bearer {_example_key()}"'
            """ -H "Content-Type: application/json" -d '{"text": "低价香*煙批发"}'""",
            "Ctrl-C stops it.",
        ]
        connection.close()
        self.stdout.write("\n".join(lines))
        self.stdout.flush()


def _example_key() -> str:
    """The key itself when it is new. Later starts keep it out of the logs."""
    if secret := first_run.create_example_key():
        return secret
    path = first_run.example_key_file()
    return f"$(cat {shlex.quote(str(path))})" if path.exists() and find_grant(path.read_text().strip()) else "$YOUR_KEY"


@contextmanager
def _only_start() -> Iterator[None]:
    with (settings.HOME / "start.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(f"Menshen is already running on the data folder {settings.HOME}.") from None
        yield


def _check_free(port: int) -> None:
    # The web server sets SO_REUSEPORT, so it would silently share a port with another one.
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise CommandError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None


def _answers(port: int) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=1)) as web:
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
    except OSError, HTTPException:
        return False

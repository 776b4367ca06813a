from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from menshen.support import commands, preflight


class Command(commands.Command):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        commands.add_address_arguments(parser, port=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.check_servers(web=True)
        commands.leave_current_folder()
        Granian(
            "menshen.wsgi:application",
            address=options["host"],
            port=options["port"],
            interface=Interfaces.WSGI,
            workers=settings.WEB_WORKERS,
            # Enough that a slow page does not hold up the API. Each has a database connection.
            blocking_threads=8,
            blocking_threads_idle_timeout=600,
            websockets=False,
            workers_kill_timeout=3,
            respawn_failed_workers=True,
            log_level=LogLevels.error,
            log_dictconfig={"loggers": {}},  # so its errors reach our handler: its own prints all that they say
        ).serve()

from typing import Any

from menshen.celery import app
from menshen.support import commands, preflight


class Command(commands.Command):
    help = "Run Celery beat alone. It wakes the workers on a timer; running several does no harm."

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.check_servers()
        commands.leave_current_folder()
        app.start(["--quiet", "beat"])

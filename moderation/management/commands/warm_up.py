from typing import Any

from menshen.support import commands
from moderation.services.warming import warm_up


class Command(commands.Command):
    help = "Build the lookup tables and compile the kernels now, so that the next start need not wait for them."

    def handle(self, *args: Any, **options: Any) -> None:
        warm_up()

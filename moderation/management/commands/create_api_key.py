from argparse import ArgumentParser
from typing import Any

from menshen.support import commands
from moderation.models import Scope
from moderation.services.keys import create_key


class Command(commands.Command):
    help = "Make an API key and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the client; keys with one name share its messages")
        parser.add_argument("--scope", action="append", default=[], choices=Scope.values, help="beside `moderate`")
        parser.add_argument("--scene", action="append", default=[], help="allow only the scenes named")
        parser.add_argument("--rate", type=int, metavar="N", help="allow N requests a minute")

    def handle(self, *args: Any, **options: Any) -> None:
        scopes = list(dict.fromkeys([Scope.MODERATE.value, *options["scope"]]))
        _, secret = create_key(
            options["name"], scopes=scopes, scenes=options["scene"], requests_per_minute=options["rate"]
        )
        self.stdout.write(secret)

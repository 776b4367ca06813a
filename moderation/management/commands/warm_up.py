from argparse import ArgumentParser
from typing import Any

import classifier.engine
from menshen.support import commands
from moderation.services.warming import warm_up


class Command(commands.Command):
    help = "Build the lookup tables and compile the kernels now, so that the next start need not wait for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--classifier", action="store_true", help="its kernels too, even if there is no model yet")

    def handle(self, *args: Any, **options: Any) -> None:
        warm_up()
        if options["classifier"]:
            classifier.engine.warm_up()

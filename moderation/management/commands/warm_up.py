from typing import Any

from lexicon.engine import Matcher, Term
from menshen.support import commands


class Command(commands.Command):
    help = "Build the lookup tables and compile the matcher now, so that no serving process has to."

    def handle(self, *args: Any, **options: Any) -> None:
        matcher = Matcher([Term("门神")])
        matcher.find("men神")
        matcher.explain("men神")

import json
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.core.management.base import CommandError

from lexicon.models import Candidate
from menshen.support import commands
from moderation.models import Run
from moderation.services.mining import TOP, mine_candidates
from moderation.services.runs import NothingToDo, perform_now

MOST = 5000
SHOWN_FIELDS = ("id", "kind", "word", "target", "probability", "category", "action", "reasons")


class Command(commands.Command):
    help = "Mine the samples for new words, disguises and repairs now. Nothing goes live until a person approves it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--top", type=int, default=TOP, metavar="N", help="how many words (default: %(default)s)")
        parser.add_argument("--json", action="store_true", help="a candidate a line, best first")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 < (top := options["top"]) <= MOST:
            raise CommandError(f"--top must be from 1 to {MOST:,}.")
        try:
            with commands.stage_bar("Mining") as progress:
                # A short list here must not drop the rest from the candidates page.
                run = perform_now(Run.Kind.MINING, None, partial(mine_candidates, top=max(top, TOP)), progress)
        except NothingToDo as reason:
            self.stderr.write(str(reason), str)
            return
        for candidate in Candidate.objects.filter(state=Candidate.State.PENDING, proposed_by=None)[:top]:
            if options["json"]:
                fields = {name: getattr(candidate, name) for name in SHOWN_FIELDS} | candidate.backtest
                self.stdout.write(json.dumps(fields, ensure_ascii=False))
            else:
                of = f" ({candidate.target})" if candidate.target else ""
                self.stdout.write(f"{candidate.probability:.2f}  {candidate.kind:<8}  {candidate.word}{of}")
        self.stderr.write(run.outcome, str)

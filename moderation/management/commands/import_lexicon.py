import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from lexicon.engine.files import InputError
from lexicon.engine.files.word_lists import WordRow, read_words
from lexicon.models import EntryAction
from lexicon.services.imports import import_words, load_starter_lexicon, with_defaults
from menshen.support import commands
from menshen.support.errors import Refusal
from moderation.engine.text import storable
from moderation.services.word_checks import check_import

NAMED_WORDS = 20


class Command(commands.Command):
    help = "Add words to the lexicon. A word already listed takes the fields that the import gives and keeps the rest."
    user_errors = (Refusal, InputError)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="*", metavar="PATH", help="text, CSV, TSV, xlsx or JSON Lines; - is stdin")
        parser.add_argument("--category", type=storable, help="for rows that give none")
        parser.add_argument("--action", type=str.lower, choices=EntryAction.values, help="for rows that give none")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
        parser.add_argument("--starter", action="store_true", help="add what is missing of the starter lexicon")

    def handle(self, *args: Any, **options: Any) -> None:
        paths = options["paths"]
        if options["starter"]:
            if paths or options["category"] or options["action"] or options["dry_run"]:
                raise CommandError("--starter takes no files and no other options.")
            self.stdout.write(f"Added {load_starter_lexicon():,} words.")
            return
        if not paths:
            raise CommandError("Name a file to import, or give --starter.")

        rows = [row for path in paths for row in _read(path)]
        rows = with_defaults(rows, category=options["category"], action=options["action"])
        plan, _, observed = check_import(rows)
        if not options["dry_run"]:
            source = storable(", ".join(Path(path).name for path in paths))
            plan = import_words(rows, observed, source=source, author=None)
        self.stdout.write(
            f"{'Would add' if options['dry_run'] else 'Added'} {len(plan.new):,} words;"
            f" {len(plan.changed):,} changed, {plan.unchanged:,} unchanged."
        )
        if observed:
            named = " ".join(sorted(observed)[:NAMED_WORDS]) + (" …" if len(observed) > NAMED_WORDS else "")
            self.stdout.write(f"{len(observed):,} start as observe, having one character or a bad backtest: {named}")


def _read(path: str) -> list[WordRow]:
    if path == "-":
        return read_words("standard input", sys.stdin.buffer)
    try:
        with Path(path).open("rb") as stream:
            return read_words(path, stream)
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}") from None

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from menshen.support import commands
from moderation.services.backups import restore


class Command(commands.Command):
    help = "Load a backup into a new installation, on SQLite or PostgreSQL: all of it or, on any error, nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="made by the backup command")

    def handle(self, *args: Any, **options: Any) -> None:
        with commands.stage_bar("Restoring") as progress:
            manifest, changed = restore(options["file"], progress)
        made_at = timezone.localtime(manifest.made_at)
        self.stdout.write(f"Restored {manifest.rows:,} rows, as they were on {made_at:%Y-%m-%d at %H:%M:%S %Z}.")
        for column, count in changed.items():
            self.stdout.write(f"Values of {column} that had to be changed to fit PostgreSQL: {count:,}.")

import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from menshen.support import commands
from moderation.services.backups import back_up


class Command(commands.Command):
    help = "Write the whole installation to one file. The service can go on running meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as menshen.zip")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace an earlier backup, once this one is whole"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        # Like Ctrl-C, so that `timeout` or a shutdown leaves no hidden file full of secrets.
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with commands.progress_bar("Backing up", None, unit=" rows", unit_scale=True, delay=1) as bar:
                manifest = back_up(path, overwrite=options["overwrite"], advance=bar.update)
        finally:
            signal.signal(signal.SIGTERM, usual)
        self.stdout.write(f"Wrote {manifest.rows:,} rows to {path} ({path.stat().st_size / 10**6:,.1f} MB).")

"""What the commands that read texts from files share."""

from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from lexicon.engine.files import InputError
from menshen.support.commands import Command, progress_bar
from menshen.support.errors import Refusal
from moderation.engine.records import Record, read_records, total_bytes
from moderation.models import DEFAULT_SCENE, Label


class FileCommand(Command):
    user_errors = (Refusal, InputError)
    needs_labels = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder or an archive; - is stdin")
        parser.add_argument("--scene", default=DEFAULT_SCENE)
        if self.needs_labels:
            parser.add_argument("--label", type=str.lower, choices=Label.values, help="for records that have none")

    def records(self, options: dict[str, Any], description: str, *, bar_after: float = 0) -> Iterator[Record]:
        paths = options["paths"]
        size = total_bytes(paths)
        with progress_bar(description, size, unit="B", unit_scale=True, delay=bar_after, disable=size is None) as bar:
            yield from read_records(
                paths, label=options.get("label"), need_label=self.needs_labels, on_bytes=bar.update
            )

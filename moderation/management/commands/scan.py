import sys
from argparse import ArgumentParser
from typing import Any

import msgspec

from moderation.engine.records import BATCH_RECORDS
from moderation.management.files import FileCommand
from moderation.services.answers import answer
from moderation.services.scanning import scan
from moderation.services.scenes import served_scene


class Command(FileCommand):
    help = "Print a verdict for each text or mail, one JSON object a line, in input order. Stores nothing."
    needs_labels = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--explain", action="store_true", help="add the spans that moved each score")
        parser.add_argument("--line-buffered", action="store_true", help="answer each line of stdin as it comes")

    def handle(self, *args: Any, **options: Any) -> None:
        served = served_scene(options["scene"])
        slug, explainer = served.policy.scene, served.scorer if options["explain"] else None
        one_by_one = options["line_buffered"] or ("-" in options["paths"] and sys.stdin.isatty())
        records = self.records(options, "Scanning", bar_after=2)
        encode_lines = msgspec.json.Encoder().encode_lines
        for batch in scan(records, served, batch_records=1 if one_by_one else BATCH_RECORDS):
            answers = [answer(None, slug, None, text, verdict, shadow=False) for _, text, verdict in batch]
            if explainer:
                for result, (_, text, _) in zip(answers, batch, strict=True):
                    result.clues = explainer.clues(text)
            sys.stdout.buffer.write(encode_lines(answers))  # JSON is UTF-8, whatever the locale
            sys.stdout.buffer.flush()

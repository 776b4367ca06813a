import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from classifier.engine.metrics import measure
from moderation.management.files import FileCommand
from moderation.services.evaluation import evaluate
from moderation.services.scenes import served_scene

SHARES = {
    "spam_recall": "Spam recall",
    "spam_precision": "Spam precision",
    "accuracy": "Accuracy",
    "one_minus_auc": "1−AUC",
    "review_share": "Sent to review",
    "ham_blocked": "Ham blocked",
    "spam_passed": "Spam passed",
}


class Command(FileCommand):
    help = (
        "Measure a scene on labelled files. Recall, precision and accuracy cut the model's score at 0.5;"
        " the shares reviewed, blocked and passed are the whole pipeline's."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object, with shares from 0 to 1")
        parser.add_argument("--report", type=Path, metavar="FILE.html", help="also write a page with pictures")

    def handle(self, *args: Any, **options: Any) -> None:
        served = served_scene(options["scene"])
        outcomes = evaluate(self.records(options, "Evaluating", bar_after=2), served)
        metrics = measure(outcomes.is_spam, outcomes.score, outcomes.action)
        if options["json"]:
            self.stdout.write(json.dumps(asdict(metrics)))
        else:
            self.stdout.write(f"{metrics.messages:,} messages ({metrics.spam:,} spam), {metrics.errors:,} errors")
            for name, title in SHARES.items():
                share = getattr(metrics, name)
                self.stdout.write(f"{title:<16}{'—' if share is None else f'{share:.3%}':>9}")
        if path := options["report"]:
            from classifier.engine.report import write_report  # noqa: PLC0415  (matplotlib is slow to import)

            assert served.scorer
            try:
                write_report(path, *outcomes, served.scorer.thresholds)
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}") from None

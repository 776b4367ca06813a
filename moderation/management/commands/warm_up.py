from argparse import ArgumentParser
from typing import Any

from classifier.engine import Budget, Model
from menshen.support import commands
from moderation.demo.texts import Writer
from moderation.services.warming import warm_up


class Command(commands.Command):
    help = "Build the lookup tables and compile the kernels now, so that the next start need not wait for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--classifier", action="store_true", help="its kernels too, even if there is no model yet")

    def handle(self, *args: Any, **options: Any) -> None:
        warm_up()
        if options["classifier"]:
            _use_a_throwaway_model()


def _use_a_throwaway_model() -> None:
    from classifier.engine.training import train  # noqa: PLC0415  (slow to import, and seldom needed here)

    records = Writer(seed=0).messages(1500, spam_share=0.4)
    texts = [record.text for record in records]
    trained = train(texts, [record.label == "spam" for record in records], [record.category for record in records])
    model = Model.from_bytes(trained.to_bytes())
    model.score(texts, model.thresholds(Budget()))
    model.clues(texts[0])

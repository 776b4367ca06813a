from argparse import ArgumentParser
from typing import Any

from menshen.support import commands
from moderation.models import DEFAULT_SCENE, Run
from moderation.services.runs import perform_now
from moderation.services.scenes import get_scene
from moderation.services.training import train_scene


class Command(commands.Command):
    help = "Train a scene's model on its samples, and activate it unless it is worse than the active one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--scene", default=DEFAULT_SCENE)

    def handle(self, *args: Any, **options: Any) -> None:
        scene = get_scene(options["scene"])
        with commands.stage_bar("Training") as progress:
            run = perform_now(Run.Kind.TRAINING, scene.slug, train_scene, progress)
        self.stdout.write(run.outcome)

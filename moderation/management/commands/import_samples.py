from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from moderation.management.files import FileCommand
from moderation.services.sample_imports import ImportCounts, import_samples
from moderation.services.scenes import get_scene


class Command(FileCommand):
    help = "Add labelled texts or mail to a scene's samples. Texts that it already has are not added again."

    def handle(self, *args: Any, **options: Any) -> None:
        scene = get_scene(options["scene"])
        source = ", ".join(Path(path).name for path in options["paths"])
        counts = import_samples(self.records(options, "Importing"), scene, source=source)
        if counts == ImportCounts():
            raise CommandError("There are no records in what was given.")
        self.stdout.write(f"Added {counts.spam + counts.ham:,} samples ({counts.spam:,} spam, {counts.ham:,} ham).")
        for count, what in (
            (counts.corrected, "took a new label or category"),
            (counts.known, "were there already"),
            (counts.contradicted, "contradict a reviewer or an earlier row, whose label stands"),
            (counts.empty, "have no text"),
            (counts.unreadable, "are mails past the limits, and were left out"),
        ):
            if count:
                self.stdout.write(f"{count:,} {what}.")

"""One size's throwaway installation, built only as far as the chosen features need."""

import os
import pkgutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import django
import msgspec

from benchmarks.installation import MANAGE, Installation
from benchmarks.servers import Postgres, Redis
from benchmarks.speed.costs import Cost, time_command
from benchmarks.speed.inputs import Inputs, Size
from menshen.cli import prepare


class Site(Installation):
    """The sites in one folder share its `cache`, which holds the lookup tables."""

    def __init__(self, folder: Path, size: Size, data: Path, servers: tuple[Postgres, Redis] | None = None) -> None:
        self.size, self.folder = size, folder / size.name
        super().__init__(self.folder / "home", servers)
        self.inputs, self.database = Inputs(self.folder, size, data), self.home / "menshen.sqlite3"
        self._is_migrated = False
        if not self.home.exists():
            self.home.mkdir(parents=True)
            (self.home / "cache").symlink_to(folder / "cache")

    def once(self, name: str, step: Callable[[], Cost]) -> Cost:
        """Do a step that builds the site, unless it is done, and say what it cost."""
        if not (path := self.folder / f"{name}.json").exists():
            path.write_bytes(msgspec.json.encode(step()))
        return msgspec.json.decode(path.read_bytes(), type=Cost)

    def import_entries(self) -> Cost:
        if not self._is_migrated:
            self.run("migrate")
            self.run("warm_up")
            self._is_migrated = True
        return self.once("entries", lambda: self.run("import_lexicon", self.inputs.entries))

    def import_samples(self) -> Cost:
        self.import_entries()  # first, or all would be backtested
        return self.once("samples", lambda: self.run("import_samples", self.inputs.samples))

    def train(self) -> Cost:
        self.import_samples()

        def train_warm() -> Cost:
            self.call("learning.compile_training")
            return self.run("train")

        return self.once("model", train_warm)

    def fill(self) -> Cost:
        self.train()
        return self.once("traffic", lambda: self.call("traffic.fill"))

    @cached_property
    def credentials(self) -> dict[str, str]:
        """Headers that open both the API and the pages."""
        return self.call("access.make_credentials")

    def run(self, *arguments: object) -> Cost:
        return time_command([*MANAGE, *arguments], env=self.env)

    def call(self, name: str, *arguments: object) -> Any:
        """The result of a function in `inside`, which is named because it cannot be imported without the site."""
        return _in_new_process(_call_inside, self.env, name, self.inputs, *arguments)

    def call_peer(self, function: Callable[..., Any], *arguments: object) -> Any:
        """None if the peer is not installed."""
        try:
            return _in_new_process(function, self.inputs, *arguments)
        except ModuleNotFoundError:
            return None


def _in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    """So that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def _call_inside(env: dict[str, str], name: str, *arguments: object) -> Any:
    os.environ.clear()
    os.environ.update(env)
    sys.stdout = sys.stderr  # stdout is the table's
    prepare()
    django.setup()
    return pkgutil.resolve_name(f"benchmarks.speed.inside.{name}")(*arguments)

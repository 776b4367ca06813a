"""Model-labelled messages, put together from parts.toml."""

import re
import tomllib
from pathlib import Path
from random import Random

from moderation.engine.records import Record

CATEGORIES = ("advert", "fraud", "gambling", "tobacco")
_SLOT = re.compile(r"\{(\w+)\}|\[([^\[\]]*)\]|#")


class Writer:
    """The same seed writes the same messages."""

    def __init__(self, seed: int) -> None:
        self._chance = Random(seed)
        self._parts = tomllib.loads(Path(__file__).with_name("parts.toml").read_text("utf-8"))

    def messages(self, count: int, spam_share: float) -> list[Record]:
        return [
            self._spam() if self._chance.random() < spam_share else Record(self._fill("{ham}"), "ham")
            for _ in range(count)
        ]

    def campaigns(self, copies: int) -> list[Record]:
        campaigns = self._parts["campaign"]
        return [Record(self._fill(line), "spam", category) for category, line in campaigns for _ in range(copies)]

    def _spam(self) -> Record:
        category = self._chance.choice(CATEGORIES)
        return Record(self._fill(f"{{{category}}}"), "spam", category)

    def _fill(self, line: str) -> str:
        return _SLOT.sub(self._choose, line)

    def _choose(self, slot: re.Match[str]) -> str:
        name, options = slot.groups()
        if slot[0] == "#":
            return self._chance.choice("123456789")
        return self._fill(self._chance.choice(self._parts[name] if name else options.split("|")))

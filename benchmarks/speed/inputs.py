"""The three sizes, and the files that Menshen and its peers read at each."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path

import msgspec

from benchmarks.corpora import enlarged, mails_in, rare_words, shuffled_rows, spliced

CORPUS = "spam_zh"
UNPROFILED_CORPUS = "cold"  # no code was made faster with it in view
NEW_WORDS = 100
LIBRARY_TEXTS = 20_000
MOST_TRAINING_MAILS = 300  # of each label in each corpus


@dataclass(frozen=True)
class Size:
    name: str
    entries: int
    samples: int
    texts: int
    messages: int
    mails: int
    calls: int  # that are timed one by one

    def __str__(self) -> str:
        return (
            f"{self.name.capitalize()}: {self.entries:,} entries, {self.samples:,} samples, {self.messages:,} stored"
            f" messages; `scan` reads {self.texts:,} texts or {self.mails:,} mails."
        )


SMALL = Size("small", entries=1000, samples=2000, texts=2000, messages=2000, mails=200, calls=50)
USUAL = Size("usual", entries=10_000, samples=140_000, texts=48_000, messages=100_000, mails=2000, calls=500)
TENFOLD = Size("10x", entries=100_000, samples=1_400_000, texts=480_000, messages=1_000_000, mails=20_000, calls=500)
SIZES = {size.name: size for size in (SMALL, USUAL, TENFOLD)}


@dataclass(frozen=True)
class Inputs:
    """Each file is written when it is first asked for. Samples are of the `train` split, and all else of `test`."""

    folder: Path
    size: Size
    data: Path

    @property
    def samples(self) -> Path:
        if not (path := self.folder / "samples.csv").exists():
            rows = enlarged(shuffled_rows(self.data, CORPUS, "train"), self.size.samples)
            _write_csv(path, [("label", "text"), *((row["label"], row["text"]) for row in rows)])
        return path

    def texts(self, corpus: str = CORPUS) -> Path:
        if not (path := self.folder / f"{corpus}.jsonl").exists():
            rows = enlarged(shuffled_rows(self.data, corpus, "test"), self.size.texts)
            _write(path, (msgspec.json.encode({"text": row["text"]}) + b"\n" for row in rows))
        return path

    @property
    def entries(self) -> Path:
        """The starter lexicon, and rare words to make up the number."""
        if not (path := self.folder / "entries.csv").exists():
            starter = (files("lexicon") / "starter/entries.csv").read_text(encoding="utf-8")
            rows = list(csv.reader(starter.splitlines()))
            listed = {row[0] for row in rows}
            rare = rare_words(self.size.entries + NEW_WORDS)
            rows += [[word, "advert", "review", "", ""] for word in rare[NEW_WORDS:] if word not in listed]
            _write_csv(self.new_words, ([word] for word in rare[:NEW_WORDS]))
            _write_csv(path, rows[: 1 + self.size.entries])
        return path

    @property
    def new_words(self) -> Path:
        return self.folder / "new_words.txt"

    def mbox(self, corpus: str) -> Path:
        """The test mail, repeated as need be."""
        if not (path := self.folder / f"{corpus}.mbox").exists():
            _write_mbox(path, islice(cycle(self.read_mails(corpus)), self.size.mails))
        return path

    def training_mbox(self, corpora: Sequence[str], label: str) -> Path:
        if not (path := self.folder / f"{label}.mbox").exists():
            most = min(self.size.mails // 2, MOST_TRAINING_MAILS)
            _write_mbox(path, (raw for name in corpora for raw in mails_in(self.data, name, f"train-{label}")[:most]))
        return path

    def read_samples(self) -> Iterator[tuple[str, bool]]:
        """Each text, and whether it is spam."""
        with self.samples.open(encoding="utf-8", newline="") as file:
            yield from ((text, label == "spam") for label, text in islice(csv.reader(file), 1, None))

    def read_texts(self, most: int = LIBRARY_TEXTS, corpus: str = CORPUS) -> list[str]:
        with self.texts(corpus).open("rb") as lines:
            return [msgspec.json.decode(line)["text"] for line in islice(lines, most)]

    def read_entries(self) -> list[str]:
        return [row[0] for row in csv.reader(self.entries.read_text(encoding="utf-8").splitlines()[1:])]

    def read_mails(self, corpus: str) -> list[bytes]:
        return mails_in(self.data, corpus, "test-*")

    def read_traffic(self, count: int) -> list[dict]:
        """Texts for the site's past. They are not those that are timed, which would meet reviewers' rulings."""
        return spliced(shuffled_rows(self.data, CORPUS, "test"), count, seed=1)


def _write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with (draft := path.with_suffix(".draft")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    draft.replace(path)


def _write_mbox(path: Path, mails: Iterable[bytes]) -> None:
    escaped = (re.sub(rb"\n(>*From )", rb"\n>\1", re.sub(rb"\AFrom .*\n", b"", raw)) for raw in mails)
    _write(path, (b"From sender Thu Jan  1 00:00:00 1970\n" + raw.rstrip(b"\n") + b"\n\n" for raw in escaped))


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with (draft := path.with_suffix(".draft")).open("wb") as file:
        file.writelines(pieces)
    draft.replace(path)

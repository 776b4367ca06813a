"""The fastest programs and libraries that do each job, or a part of it. None needs to be installed."""

# ruff: noqa: PLC0415  (a peer is imported only in the process that measures it)
import logging
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.costs import Cost, time_batches, time_calls, time_command, time_once, typical
from benchmarks.speed.inputs import CORPUS, Inputs

BATCH = 1000
JIEBA_TEXTS = 10_000  # its cost for a text does not depend on their number


def ahocorasick_rs(inputs: Inputs) -> dict[str, Cost]:
    from ahocorasick_rs import AhoCorasick

    words, texts = inputs.read_entries(), inputs.read_texts()
    find = AhoCorasick(words).find_matches_as_indexes
    costs = _alone_and_in_batches(lambda text: find(text, overlapping=True), texts)
    return costs | {"build": time_once(lambda: AhoCorasick(words)).per(len(words))}


def pyahocorasick(inputs: Inputs) -> dict[str, Cost]:
    from ahocorasick import Automaton

    words, texts, automaton = inputs.read_entries(), inputs.read_texts(), Automaton()

    def build() -> None:
        for word in words:
            automaton.add_word(word, word)
        automaton.make_automaton()

    building = time_once(build).per(len(words))
    return _alone_and_in_batches(lambda text: list(automaton.iter(text)), texts) | {"build": building}


def ahocorasick_rs_backtest(inputs: Inputs, words: list[str]) -> Cost:
    """Counts the hits in samples that it reads from their file."""
    from ahocorasick_rs import AhoCorasick

    def count() -> Counter[tuple[str, bool]]:
        find = AhoCorasick(words).find_matches_as_strings
        return Counter((word, is_spam) for text, is_spam in inputs.read_samples() for word in find(text))

    return time_once(count).per(inputs.size.samples)


def jieba_cut(inputs: Inputs, corpus: str = CORPUS) -> Cost:
    import jieba

    jieba.setLogLevel(logging.WARNING)
    jieba.dt.tmp_dir = str(inputs.folder.parent)
    return time_batches(lambda batch: list(map(jieba.lcut, batch)), inputs.read_texts(JIEBA_TEXTS, corpus), BATCH)


def fasttext_train(inputs: Inputs) -> Cost:
    """Character 1–3-grams in 16 dimensions, which is faster than its default of 100. It takes five passes."""
    import fasttext

    def train() -> None:
        with (path := inputs.folder / "fasttext.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"__label__{is_spam} {_spaced(text)}\n" for text, is_spam in inputs.read_samples())
        model = fasttext.train_supervised(str(path), wordNgrams=3, dim=16, lr=0.5, thread=1, verbose=0)
        model.save_model(str(inputs.folder / "fasttext.bin"))

    return time_once(train).per(inputs.size.samples)


def fasttext_score(inputs: Inputs) -> dict[str, Cost]:
    import fasttext

    if not (path := inputs.folder / "fasttext.bin").exists():
        fasttext_train(inputs)
    predict, texts = fasttext.load_model(str(path)).predict, inputs.read_texts()
    return {
        "batch": time_batches(lambda batch: predict([_spaced(text) for text in batch]), texts, BATCH),
        "single": time_calls(lambda text: predict([_spaced(text)]), texts),
    }


def mail_readers(inputs: Inputs, corpus: str) -> dict[str, Cost]:
    from benchmarks.mail_reader import READERS

    def read(reader: Callable[[bytes], object], raw: bytes) -> None:
        with suppress(Exception):  # each raises on a few
            reader(raw)

    mails = inputs.read_mails(corpus)[: inputs.size.calls]
    return {name: time_calls(partial(read, READERS[name]), mails) for name in ("fast-mail-parser", "email")}


def sqlite_import(path: Path, rows: int) -> Cost | None:
    """Into a new table, with no index."""
    database = path.with_suffix(".sqlite3")
    cost = _program("sqlite3", database, f".import --csv '{path}' imported")
    database.unlink(missing_ok=True)
    return cost and cost.per(rows)


def sqlite_export(database: Path, query: str, rows: int) -> Cost | None:
    """None for a site on PostgreSQL, which has no such file."""
    cost = _program("sqlite3", "-readonly", "-csv", database, query) if database.exists() else None
    return cost and cost.per(rows)


def bogofilter(folder: Path, *options: object) -> Cost | None:
    """Its exit code is its verdict."""
    return _program("bogofilter", "-C", "-d", folder, *options, good_codes=(0, 1, 2))


def bogofilter_each(folder: Path, mails: Sequence[bytes]) -> Cost | None:
    """A process for each mail, which is how a mail server calls it."""
    costs = []
    for raw in mails:
        (folder / "one.eml").write_bytes(raw)
        if not (cost := bogofilter(folder, "-I", folder / "one.eml")):
            return None
        costs.append(cost)
    return typical(costs)


def _program(name: str, *arguments: object, **options: Any) -> Cost | None:
    return time_command([name, *arguments], stdin=subprocess.DEVNULL, **options) if shutil.which(name) else None


def _alone_and_in_batches(find: Callable[[str], object], texts: list[str]) -> dict[str, Cost]:
    return {
        "batch": time_batches(lambda batch: list(map(find, batch)), texts, BATCH),
        "single": time_calls(find, texts),
    }


def _spaced(text: str) -> str:
    """fastText reads words, so each character is made one."""
    return " ".join(text.replace("\n", " "))

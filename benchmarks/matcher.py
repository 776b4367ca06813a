"""The matcher's accuracy, speed and scale, beside plain Aho-Corasick libraries.

python -m benchmarks.matcher DATA_FOLDER [accuracy] [speed] [scale] [hostile]
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import ahocorasick
import ahocorasick_rs
import jieba
import psutil

from benchmarks.corpora import read_rows
from lexicon.engine import Hit, Matcher, Term
from lexicon.engine.cache import use_cache_folder

BATCH = 500
FOLDED_KINDS = ("exact", "case", "width", "traditional")


def accuracy(data: Path) -> None:
    listed = words(data, "spam_words_zh")
    matcher = Matcher(map(Term, listed))
    spam = read_rows(data, "variant_sms", "test")
    found = [
        word in {hit.word for hit in hits}
        for row, hits in zip(spam, in_batches(matcher, [row["text"] for row in spam]), strict=True)
        for word in listed
        if word in row["original"] and word not in row["text"]
    ]
    print(f"disguised words found in real spam: {sum(found) / len(found):.1%} of {len(found):,}")

    lexicons = {name: words(data, name) for name in ("spam_words_zh", "ads_zh", "profanity_zh", "profanity_en")}
    for corpus in ("clean_zh", "sms_en_uci"):
        clean = [row["text"] for row in read_rows(data, corpus, "test") if row["label"] == "ham"]
        for name, listed in (lexicons | {"10,000 rare words": rare_words(10_000)}).items():
            all_hits = in_batches(Matcher(map(Term, listed)), clean)
            share = sum(any(hit.kind not in FOLDED_KINDS for hit in hits) for hits in all_hits) / len(clean)
            print(f"{corpus} ham with a disguise hit, {name}: {share:.2%} of {len(clean):,}")


def speed(data: Path) -> None:
    texts = [row["text"] for row in read_rows(data, "clean_zh", "test")]
    listed = rare_words(10_000)
    plain = ahocorasick.Automaton()
    for word in listed:
        plain.add_word(word, word)
    plain.make_automaton()
    rust = ahocorasick_rs.AhoCorasick(listed)
    every_route, exact = Matcher(map(Term, listed)), Matcher(Term(word, exact=True) for word in listed)
    contenders: dict[str, Callable[[], object]] = {
        "pyahocorasick": lambda: [list(plain.iter(text)) for text in texts],
        "ahocorasick_rs": lambda: [rust.find_matches_as_indexes(text, overlapping=True) for text in texts],
        "every route, batches": lambda: in_batches(every_route, texts),
        "every route, one by one": lambda: [every_route.find(text) for text in texts],
        "exact only, batches": lambda: in_batches(exact, texts),
        "exact only, one by one": lambda: [exact.find(text) for text in texts],
    }
    # In turns, so that a busy spell of the machine does not fall on one of them.
    turns = [{name: cpu_seconds(work) for name, work in contenders.items()} for _ in range(7)]
    for name in contenders:
        rate = sum(map(len, texts)) / min(turn[name] for turn in turns)
        print(f"{name}: {rate / 1e6:.1f}M characters a CPU-second")


def scale(data: Path) -> None:
    # Each step has a new process, or the matcher would fit into memory that building the tables has freed.
    listed, spawn = rare_words(100_000), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as cache, spawn.Pool(1, use_cache_folder, [cache], maxtasksperchild=1) as pool:
        pool.apply(warm_up)
        pool.apply(measure_scale, [data, listed])


def warm_up() -> None:
    Matcher([Term("香烟")])


def measure_scale(data: Path, listed: Sequence[str]) -> None:
    warm_up()
    terms = list(map(Term, listed))
    before, start = psutil.Process().memory_info().rss, time.process_time()
    matcher = Matcher(terms)
    seconds, added = time.process_time() - start, psutil.Process().memory_info().rss - before
    print(f"100,000 entries: built in {seconds:.1f} s, adding {added / 1e6:.0f} MB")
    texts = [row["text"] for row in read_rows(data, "clean_zh", "test")]
    rate = sum(map(len, texts)) / cpu_seconds(lambda: in_batches(matcher, texts))
    print(f"100,000 entries: {rate / 1e6:.1f}M characters a CPU-second in batches", flush=True)


def hostile(data: Path) -> None:
    matcher = Matcher(map(Term, [*rare_words(10_000), *words(data, "spam_words_zh"), *words(data, "profanity_en")]))
    choose = random.Random(1).choices
    size = 1_000_000
    texts = {
        "ordinary text": "".join(row["text"] for row in read_rows(data, "clean_zh", "test") * 2)[:size],
        "one Han character": "牛" * size,
        "one letter": "a" * size,
        "one sign": "*" * size,
        "noise": "".join(choose("*.-_ ,!$@|+😀", k=size)),
        "rare characters": "".join(map(chr, choose(range(0x4E00, 0x9FA6), k=size))),
        "one disguised word": "加薇信" * (size // 3),
    }
    for name, text in texts.items():
        quarter, whole = (cpu_seconds(partial(matcher.find, text[:length])) for length in (size // 4, size))
        print(f"{name}: {quarter:.2f} s for 250,000 characters, {whole:.2f} s for 1,000,000", flush=True)


def words(data: Path, name: str) -> list[str]:
    return list(filter(str.strip, (data / "lexicons" / f"{name}.txt").read_text(encoding="utf-8").splitlines()))


def rare_words(count: int) -> list[str]:
    with jieba.get_dict_file() as dictionary:
        entries = [line.decode().split() for line in dictionary]
    return random.Random(1).sample([word for word, uses, _ in entries if int(uses) < 30 and 2 <= len(word) <= 5], count)


def in_batches(matcher: Matcher, texts: Sequence[str]) -> list[list[Hit]]:
    return [hits for start in range(0, len(texts), BATCH) for hits in matcher.find_many(texts[start : start + BATCH])]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scale, accuracy, speed, hostile)}
    for part_name in sys.argv[2:] or parts:
        parts[part_name](Path(sys.argv[1]))

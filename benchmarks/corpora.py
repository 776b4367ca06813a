"""The corpora: DATA/messages/NAME/{train,test}.jsonl.gz, with `text` and `label`, and DATA/mail/NAME/*.tar.gz."""

import gzip
import json
import random
import tarfile
from pathlib import Path


def read_rows(data: Path, corpus: str, split: str) -> list[dict]:
    with gzip.open(data / "messages" / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def shuffled_rows(data: Path, corpus: str, split: str) -> list[dict]:
    rows = read_rows(data, corpus, split)
    random.Random(0).shuffle(rows)
    return rows


def read_corpus(data: Path, corpus: str, split: str) -> tuple[list[str], list[bool]]:
    """The texts, and whether each is spam."""
    rows = read_rows(data, corpus, split)
    return [row["text"] for row in rows], [row["label"] == "spam" for row in rows]


def enlarged(rows: list[dict], count: int) -> list[dict]:
    """The first `count` rows, with spliced ones where there are too few."""
    return rows[:count] + spliced(rows, count - len(rows))


def spliced(rows: list[dict], count: int, seed: int = 0) -> list[dict]:
    """New rows that join a third each of three with one label. Copies would be dropped as duplicates."""
    chance = random.Random(seed)
    texts = {label: [row["text"] for row in rows if row["label"] == label] for label in ("spam", "ham")}

    def splice(label: str) -> dict:
        sources = enumerate(chance.choices(texts[label], k=3))
        thirds = (text[len(text) * part // 3 : len(text) * (part + 1) // 3] for part, text in sources)
        return {"text": "".join(thirds), "label": label}

    return [splice(row["label"]) for row in chance.choices(rows, k=count)]


def rare_words(count: int) -> list[str]:
    """Words of jieba's dictionary that good text seldom has, to make a lexicon of any size."""
    import jieba  # noqa: PLC0415  (it would count in the memory of every process that is measured)

    with jieba.get_dict_file() as dictionary:
        entries = [line.decode().split() for line in dictionary]
    return random.Random(1).sample([word for word, uses, _ in entries if int(uses) < 30 and 2 <= len(word) <= 5], count)


def members(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as archive:
        return {member.name: file.read() for member in archive if (file := archive.extractfile(member))}


def mails_in(data: Path, corpus: str, pattern: str) -> list[bytes]:
    """The raw mails of the archives whose names fit, shuffled."""
    archives = sorted((data / "mail" / corpus).glob(f"{pattern}.tar.gz"))
    if not (mails := [raw for archive in archives for raw in members(archive).values()]):
        raise FileNotFoundError(f"There is no mail in {data / 'mail' / corpus / pattern}.tar.gz")
    random.Random(0).shuffle(mails)
    return mails

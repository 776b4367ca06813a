"""The message corpora: DATA/messages/NAME/{train,test}.jsonl.gz, with `text` and `label`."""

import gzip
import json
import random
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

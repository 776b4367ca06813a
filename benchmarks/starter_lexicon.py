"""How much clean text the starter lexicon sends to review or block, and how much spam it catches.

python -m benchmarks.starter_lexicon DATA_FOLDER [train|test]
"""

import csv
import sys
from collections import Counter
from importlib.resources import files
from pathlib import Path

from benchmarks.corpora import read_corpus
from lexicon.engine import Matcher, Term
from lexicon.engine.mining import Listed


def starter_lexicon() -> tuple[list[Listed], list[str]]:
    """The entries and the allowed phrases."""
    folder = files("lexicon") / "starter"
    entries = []
    for row in csv.DictReader((folder / "entries.csv").read_text(encoding="utf-8").splitlines()):
        requires, unless = (tuple(filter(None, row[name].split("|"))) for name in ("requires", "unless"))
        entries.append(Listed(Term(row["word"], requires, unless), row["category"], row["action"]))
    return entries, (folder / "allowed.txt").read_text(encoding="utf-8").splitlines()


def main(data: Path, split: str = "test") -> None:
    entries, allowed = starter_lexicon()
    matcher = Matcher([entry.term for entry in entries if entry.action in ("review", "block")], allow=allowed)
    blocking = {entry.term.word for entry in entries if entry.action == "block"}
    print(f"{len(entries):,} entries:", dict(Counter(entry.category for entry in entries)))
    for corpus in ("clean_zh", "sms_en_uci", "spam_zh"):
        texts, is_spam = read_corpus(data, corpus, split)
        found = [{hit.word for hit in hits} for hits in matcher.find_many(texts)]
        for label in sorted(set(is_spam)):
            words = [row for row, spam in zip(found, is_spam, strict=True) if spam == label]
            stopped, blocked = sum(map(bool, words)), sum(bool(row & blocking) for row in words)
            commonest = Counter(word for row in words for word in row).most_common(5)
            print(
                f"{corpus} {'spam' if label else 'ham'}: {stopped / len(words):.2%} of {len(words):,} to review or "
                f"block, {blocked} blocked; most often",
                *(f"{word} {count}" for word, count in commonest),
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

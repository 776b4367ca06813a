"""The disguised words that the matcher finds in real spam, and how often it hits good messages.

python -m benchmarks.matcher DATA_FOLDER
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpora import rare_words, read_rows
from lexicon.engine import Hit, Matcher, Term

BATCH = 500
FOLDED_KINDS = ("exact", "case", "width", "traditional")


def main(data: Path) -> None:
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


def words(data: Path, name: str) -> list[str]:
    return list(filter(str.strip, (data / "lexicons" / f"{name}.txt").read_text(encoding="utf-8").splitlines()))


def in_batches(matcher: Matcher, texts: Sequence[str]) -> list[list[Hit]]:
    return [hits for start in range(0, len(texts), BATCH) for hits in matcher.find_many(texts[start : start + BATCH])]


if __name__ == "__main__":
    main(Path(sys.argv[1]))

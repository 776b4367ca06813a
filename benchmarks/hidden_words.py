"""Give the miner half of ToxiCN's lexicon, and count the other half among its first 100 words.

python -m benchmarks.hidden_words DATA_FOLDER [SEED ...]

The peer ranks jieba's words by how much more often they stand in spam than in ham.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import jieba

from benchmarks.corpora import read_corpus
from lexicon.engine import Term
from lexicon.engine.folding import fold_text
from lexicon.engine.mining import Listed, mine

TOP = 100


def ranked_by_ratio(texts: list[str], is_spam: list[bool]) -> list[str]:
    spam: Counter[str] = Counter()
    ham: Counter[str] = Counter()
    for text, label in zip(texts, is_spam, strict=True):
        (spam if label else ham).update(set(jieba.lcut(text)))
    words = [word for word, count in spam.items() if count >= 3 and len(word) > 1]
    return sorted(words, key=lambda word: (-(spam[word] + 1) / (ham[word] + 1), word))


def main(data: Path, seeds: list[int]) -> None:
    lexicon = (data / "lexicons/abuse_toxicn_zh.txt").read_text(encoding="utf-8").splitlines()
    texts, is_spam = read_corpus(data, "toxicn", "train")
    unseen = list(zip(*read_corpus(data, "toxicn", "test"), strict=True))
    ranked = ranked_by_ratio(texts, is_spam)
    for seed in seeds:
        words = lexicon.copy()
        random.Random(seed).shuffle(words)
        known, hidden = words[::2], set(words[1::2])
        listed = {fold_text(word): Listed(Term(word), "abuse", "review") for word in known}
        mined = [proposal.word for proposal in mine(texts, is_spam, list(listed.values()), top=TOP).proposals]
        peer = [word for word in ranked if not any(part in word for part in known)][:TOP]
        ours, theirs = len(hidden & set(mined)), len(hidden & set(peer))
        hit = [label for text, label in unseen if any(word in text for word in mined)]
        print(
            f"seed {seed}: {ours} hidden words to the peer's {theirs} ({ours / theirs:.2f}x); "
            f"{sum(hit) / len(hit):.1%} of the {len(hit)} unseen messages that they hit are toxic",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(seed) for seed in sys.argv[2:]] or [0])

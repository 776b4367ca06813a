"""Mining `spam_zh` with the starter lexicon: time, peak memory, and what the top 200 add on the test file.

python -m benchmarks.mining DATA_FOLDER [TIMES]

With TIMES, the samples are made so many times as many by joining the halves of different messages.
"""

import random
import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import read_corpus
from benchmarks.starter_lexicon import starter_lexicon
from lexicon.engine import Matcher, Term
from lexicon.engine.mining import Proposal, mine


def enlarge(texts: list[str], is_spam: list[bool], times: int) -> tuple[list[str], list[bool]]:
    """Copies would be dropped as duplicates, so each new message ends as another of its label does."""
    rng = random.Random(0)
    endings: dict[bool, list[str]] = {False: [], True: []}
    for text, spam in zip(texts, is_spam, strict=True):
        endings[spam].append(text[len(text) // 2 :])
    pairs = list(zip(texts, is_spam, strict=True)) * (times - 1)
    return texts + [text[: len(text) // 2] + rng.choice(endings[spam]) for text, spam in pairs], is_spam * times


def approve(terms: list[Term], proposals: list[Proposal]) -> list[Term]:
    by_word = {term.word: term for term in terms}
    for proposal in proposals:
        if target := by_word.get(proposal.target):
            by_word[target.word] = replace(target, variants=(*target.variants, proposal.word))
        else:
            by_word[proposal.word] = Term(proposal.word)
    return list(by_word.values())


def main(data: Path, times: int = 1) -> None:
    entries, allowed = starter_lexicon()
    terms = [entry.term for entry in entries]
    Matcher(terms).find("发票")  # the tables and compiled code are made once for an installation, not for each run
    texts, is_spam = enlarge(*read_corpus(data, "spam_zh", "train"), times)
    start = time.process_time()
    result = mine(texts, is_spam, entries, allow=allowed)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"{len(texts):,} messages: {seconds:.0f} CPU-s, {peak:.2f} GB at the peak;", result.figures)

    texts, is_spam = read_corpus(data, "spam_zh", "test")
    spam = np.array(is_spam)
    for title, lexicon in (("starter lexicon", terms), ("with the top 200", approve(terms, result.proposals))):
        hit = np.array([bool(hits) for hits in Matcher(lexicon, allow=allowed).find_many(texts)])
        print(f"{title}: hits {hit[spam].mean():.1%} of test spam and {hit[~spam].mean():.2%} of test ham")
    for rank, proposal in enumerate(result.proposals, 1):
        word = f"{proposal.word} for {proposal.target}" if proposal.target else proposal.word
        counts = f"{proposal.spam_hits} spam ({proposal.spam_newly_caught} new), {proposal.ham_hits} ham"
        print(f"{rank}. {word}: P {proposal.probability:.2f}, {proposal.category}, {counts}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))

"""Mining `spam_zh` with the starter lexicon: what the top 200 add on the test file.

python -m benchmarks.mining DATA_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import read_corpus
from benchmarks.starter_lexicon import starter_lexicon
from lexicon.engine import Matcher, Term
from lexicon.engine.mining import Proposal, mine


def approve(terms: list[Term], proposals: list[Proposal]) -> list[Term]:
    by_word = {term.word: term for term in terms}
    for proposal in proposals:
        if target := by_word.get(proposal.target):
            by_word[target.word] = replace(target, variants=(*target.variants, proposal.word))
        else:
            by_word[proposal.word] = Term(proposal.word)
    return list(by_word.values())


def main(data: Path) -> None:
    entries, allowed = starter_lexicon()
    terms = [entry.term for entry in entries]
    result = mine(*read_corpus(data, "spam_zh", "train"), entries, allow=allowed)
    print(result.figures)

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
    main(Path(sys.argv[1]))

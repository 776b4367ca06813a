"""What a person needs to judge a mined word: its category, action, reasons, backtest and examples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lexicon.engine.mining.disguises import Disguise
from lexicon.engine.mining.samples import Samples
from lexicon.engine.mining.spelling import pieces_of
from lexicon.engine.mining.values import Listed, Proposal, Reason

SPAM_EXAMPLES = 5
HAM_EXAMPLES = 3
# Below this share of spam, a word should be watched before it acts.
OBSERVE_BELOW = 0.75


class ProposalWriter:
    def __init__(self, samples: Samples, listed: Sequence[Listed], listed_words: Sequence[str]) -> None:
        self._samples = samples
        self._listed = listed
        self._actions: dict[str, Counter[str]] = defaultdict(Counter)
        self._terms_with: dict[str, list[int]] = defaultdict(list)
        for term, (entry, word) in enumerate(zip(listed, listed_words, strict=True)):
            self._actions[entry.category][entry.action] += 1
            for piece in dict.fromkeys(pieces_of(word)):
                self._terms_with[piece].append(term)

    def write(
        self, word: str, probability: float, hit: np.ndarray, facts: dict[str, float], disguise: Disguise | None
    ) -> Proposal:
        """`hit` holds the indexes of the texts that the word hits, and `facts` its features."""
        spam, ham = hit[self._samples.is_spam[hit]], hit[~self._samples.is_spam[hit]]
        newly_caught = int((~self._samples.caught[spam]).sum())
        shared = Counter(term for piece in dict.fromkeys(pieces_of(word)) for term in self._terms_with.get(piece, ()))
        target = self._listed[disguise.term] if disguise else None
        category = target.category if target else self._category(spam, shared)

        reasons: list[Reason] = [(disguise.reason, target.term.word)] if disguise and target else []
        reasons.append(("spam_share", round(100 * len(spam) / len(hit))))
        if not target:
            reasons += [("shares_characters", self._listed[t].term.word) for t, n in shared.most_common(1) if n > 1]
        return Proposal(
            kind="disguise" if target else "word",
            word=word,
            probability=probability,
            category=category,
            action=target.action if target else self._action(category, len(spam) / len(hit)),
            target=target.term.word if target else "",
            reasons=(*reasons, *_feature_reasons(facts)),
            spam_hits=len(spam),
            spam_newly_caught=newly_caught,
            ham_hits=len(ham),
            examples=(*self._examples(spam, SPAM_EXAMPLES), *self._examples(ham, HAM_EXAMPLES)),
        )

    def _category(self, spam: np.ndarray, shared: Counter[int]) -> str:
        """A vote of its samples' own categories, the listed words in them, and the listed words spelled like it."""
        hits = self._samples.hits
        ballots = [
            (2.0, [self._samples.categories[index] for index in spam]),
            (1.0, [self._listed[term].category for term in hits.term[np.isin(hits.text, spam, kind="table")]]),
            (0.5, [self._listed[term].category for term, count in shared.items() for _ in range(count**3)]),
        ]
        votes = dict.fromkeys(sorted(self._actions, key=lambda c: -self._actions[c].total()), 0.0)
        for weight, ballot in ballots:
            for category, count in Counter(ballot).items():
                if category in votes:
                    votes[category] += weight * count / (len(ballot) + 1)
        return max(votes, key=votes.__getitem__)

    def _action(self, category: str, spam_share: float) -> str:
        """Never `block`: samples cannot show that a word has no innocent use."""
        if spam_share < OBSERVE_BELOW:
            return "observe"
        return "mask" if self._actions[category].most_common(1)[0][0] == "mask" else "review"

    def _examples(self, hit: np.ndarray, most: int) -> list[int]:
        """Different texts first, and of those the ones that the lexicon misses."""
        return hit[np.lexsort((self._samples.caught[hit], ~self._samples.distinct[hit]))][:most].tolist()


def _feature_reasons(facts: dict[str, float]) -> Iterator[Reason]:
    if facts["with_listed"] >= 0.3:
        yield "beside_listed", round(100 * facts["with_listed"])
    if not facts["dictionary_frequency"] and not facts["latin_share"] and facts["freedom"] >= 0.7:
        yield "new_word", round(facts["spam"] + facts["ham"])
    if facts["growth"] >= 2:
        yield "growing", round(facts["growth"], 1)

"""The samples of a run, and what the present lexicon does to them."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lexicon.engine.mining.corpus import Corpus
from lexicon.engine.mining.hits import Hits, find_hits
from lexicon.engine.mining.usage import Marks
from lexicon.engine.mining.values import Listed, TooLittleData

FEWEST_SAMPLES = 50  # of each label
NOT_WORDS = re.compile(r"[\W\d_]+")


class Samples:
    """Only `distinct` samples are evidence: a flood of one text says no more than the text does."""

    def __init__(
        self,
        texts: Sequence[str],
        is_spam: Sequence[bool] | np.ndarray,
        listed: Sequence[Listed],
        allow: Sequence[str],
        categories: Sequence[str] | None,
        recent: Sequence[bool] | np.ndarray | None,
    ) -> None:
        for name, values in (("is_spam", is_spam), ("categories", categories), ("recent", recent)):
            if values is not None and len(values) != len(texts):
                raise ValueError(f"{name} has {len(values)} values for {len(texts)} texts.")
        self.texts = texts
        self.is_spam = np.asarray(is_spam, bool)
        self.categories = [""] * len(texts) if categories is None else categories
        self.recent = np.zeros(len(texts), bool) if recent is None else np.asarray(recent, bool)
        self.distinct = _first_copies(texts, self.is_spam)
        ham, spam = np.bincount(self.is_spam[self.distinct], minlength=2)
        if min(spam, ham) < FEWEST_SAMPLES:
            raise TooLittleData(
                f"Mining needs {FEWEST_SAMPLES} different spam samples and {FEWEST_SAMPLES} ham; "
                f"there are {spam} spam and {ham} ham."
            )

        self.hits = find_hits([entry.term for entry in listed], allow, texts)
        acts = np.array([entry.action != "observe" for entry in listed])
        self.caught = np.zeros(len(texts), bool)
        self.caught[self.hits.text[acts[self.hits.term]]] = True

    def distinct_corpus(self) -> tuple[Corpus, Marks]:
        """The corpus of the distinct samples, and the lexicon's hits in it."""
        corpus = Corpus(list(compress(self.texts, self.distinct)), self.is_spam[self.distinct])
        hits = Hits(*(column[self.distinct[self.hits.text]] for column in self.hits))
        hits = hits._replace(text=(np.cumsum(self.distinct) - 1)[hits.text])
        return corpus, Marks(hits.term, *corpus.unit_spans(hits))

    def figures(self, proposed_hits: np.ndarray) -> dict[str, int]:
        """Counts of the samples, of those that the lexicon hits, and of those that the proposals would add."""
        gained = self.is_spam[proposed_hits[~self.caught[proposed_hits]]]
        return {
            "spam_samples": int(self.is_spam.sum()),
            "ham_samples": int((~self.is_spam).sum()),
            "spam_caught": int((self.caught & self.is_spam).sum()),
            "ham_hit": int((self.caught & ~self.is_spam).sum()),
            "spam_newly_caught": int(gained.sum()),
            "ham_newly_hit": int((~gained).sum()),
        }


def _first_copies(texts: Sequence[str], is_spam: np.ndarray) -> np.ndarray:
    """Whether each sample is the first with its label and its words, figures and punctuation aside."""
    firsts: dict[tuple[str, bool], int] = {}
    for index, (text, label) in enumerate(zip(texts, is_spam.tolist(), strict=True)):
        firsts.setdefault((NOT_WORDS.sub("", text), label), index)
    distinct = np.zeros(len(texts), bool)
    distinct[list(firsts.values())] = True
    return distinct

"""From samples and a lexicon to proposals."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from lexicon.engine import Term
from lexicon.engine.folding import fold_text
from lexicon.engine.mining.backtest import Backtest
from lexicon.engine.mining.boosting import fit_out_of_fold
from lexicon.engine.mining.disguises import DisguiseFinder
from lexicon.engine.mining.pool import TRENDS, Pool, describe, label_strings
from lexicon.engine.mining.proposals import ProposalWriter
from lexicon.engine.mining.samples import Samples
from lexicon.engine.mining.strings import recurring_strings
from lexicon.engine.mining.values import Judged, Listed, MiningResult, TooLittleData
from lexicon.engine.mining.wordhood import load_dictionary
from lexicon.engine.mining.worth import Worth

FEWEST_LISTED = 5  # that recur in spam
FEWEST_UNLISTED = 10
FEWEST_OVERTURNED = 3
REJECTED_WEIGHT = 5.0  # a rejected string is surely a negative; an unlisted one only may be


def mine(
    texts: Sequence[str],
    is_spam: Sequence[bool] | np.ndarray,
    listed: Sequence[Listed],
    *,
    allow: Iterable[str] = (),
    rejected: Iterable[str] = (),
    categories: Sequence[str] | None = None,
    recent: Sequence[bool] | np.ndarray | None = None,
    judged: Iterable[Judged] = (),
    top: int = 200,
    progress: Callable[[float, str], None] | None = None,
) -> MiningResult:
    """The `top` strings of the spam that are likeliest to be worth listing, best first.

    `is_spam`, `categories` and `recent` have one value for each text. `progress` is told the fraction done and the
    stage that begins. Raises TooLittleData if there is not enough to learn from.
    """
    if top < 0:
        raise ValueError(f"top is {top}; it must not be negative.")
    if len(listed) < FEWEST_LISTED:
        raise TooLittleData(f"Mining needs {FEWEST_LISTED} listed words to learn from; the lexicon has {len(listed)}.")
    report = progress or (lambda fraction, stage: None)
    allow = tuple(allow)
    terms = [entry.term for entry in listed]
    listed_words = [fold_text(term.word) for term in terms]

    report(0.0, "matching")
    samples = Samples(texts, is_spam, listed, allow, categories, recent)
    report(0.15, "counting")
    corpus, marks = samples.distinct_corpus()
    dictionary = load_dictionary()
    strings = recurring_strings(corpus)
    pool = label_strings(strings, terms, marks, [*rejected, *allow], _overturned_words(judged), dictionary)
    _check_pool(pool)

    report(0.35, "describing")
    features = describe(pool, listed_words, marks, samples.recent[samples.distinct], dictionary)
    report(0.65, "training")
    fit = fit_out_of_fold(features, pool.listed, np.where(pool.rejected, REJECTED_WEIGHT, 1.0), TRENDS)
    worth = Worth(fit.scores, pool.listed, features)

    report(0.85, "backtesting")
    # Counts of the plain string choose a shortlist, and the real matcher's hits then order it.
    new_spam = pool.strings.count_texts(corpus.is_spam & ~samples.caught[samples.distinct])
    promise = worth.probability(np.arange(len(pool.strings)), features["spam"], new_spam, features["ham"])
    shortlist = np.flatnonzero(pool.open)[np.argsort(-promise[pool.open], kind="stable")][: 2 * top + 100]
    words = [pool.strings.words[string] for string in shortlist]
    disguises = list(map(DisguiseFinder(pool.strings, marks, listed_words, dictionary).find, shortlist))
    # A disguise will be a variant of its listed word, and so keep that word's rules.
    trial_terms = [
        replace(terms[disguise.term], word=word, variants=()) if disguise else Term(word)
        for word, disguise in zip(words, disguises, strict=True)
    ]
    backtest = Backtest(trial_terms, allow, texts)
    probability = worth.probability(shortlist, *backtest.counts(samples))
    chosen = list(islice(backtest.without_repeats(np.argsort(-probability, kind="stable")), top))

    writer = ProposalWriter(samples, listed, listed_words)
    proposals = []
    for index in chosen:
        string = shortlist[index]
        facts = {name: float(values[string]) for name, values in features.items()}
        hit = backtest.texts_hit(index)
        proposals.append(writer.write(words[index], float(probability[index]), hit, facts, disguises[index]))
    figures = {
        **samples.figures(backtest.texts_hit_by_any(chosen)),
        "strings": len(pool.strings),
        "listed_strings": int(pool.listed.sum()),
        "rejected_strings": int(pool.rejected.sum()),
        "trees": fit.trees,
        "auc": fit.auc,
        "listed_share": worth.listed_share,
        "required_precision": worth.required_precision,
    }
    report(1.0, "done")
    return MiningResult(proposals, figures, fit.loss_curve, fit.importances)


def _overturned_words(judged: Iterable[Judged]) -> list[str]:
    """The listed words that reviewers mostly overturn. They show what not to propose."""
    tally = Counter((decision.word, decision.upheld) for decision in judged)
    return [
        word
        for (word, upheld), count in tally.items()
        if not upheld and count >= FEWEST_OVERTURNED and count > tally[word, True]
    ]


def _check_pool(pool: Pool) -> None:
    if (count := int(pool.listed.sum())) < FEWEST_LISTED:
        raise TooLittleData(
            f"Mining needs {FEWEST_LISTED} listed words that recur in the spam samples, in varied contexts and "
            f"more than in ham; there are {count}. Add spam samples, or list words that they hold."
        )
    if (count := int(pool.open.sum())) < FEWEST_UNLISTED:
        raise TooLittleData(
            f"Mining needs {FEWEST_UNLISTED} unlisted strings that recur in the spam samples; there are {count}. "
            "Add spam samples."
        )

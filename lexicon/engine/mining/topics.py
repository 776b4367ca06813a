"""How much the spam that holds a string resembles the spam that holds listed words, by latent semantic analysis."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from lexicon.engine.mining.corpus import Corpus
from lexicon.engine.mining.strings import Strings

TOPICS = 48
TOPIC_SAMPLES = 20_000  # the most spam samples that the topics are learnt from
# A string is taken to stand in this many average samples too, so that a rare one shows little of any topic.
PRIOR_SAMPLES = 2


def topic_likeness(strings: Strings, own: np.ndarray) -> np.ndarray:
    """Each string's linear discriminant towards the listed strings, in standard deviations.

    `own[i]` is the listed word that string i is a form of, or -1. That word is left out of the string's score.
    """
    topics = _string_topics(strings)
    topics -= topics.mean(axis=0)
    covariance = topics.T @ topics / len(topics)
    # Shrunk halfway to a sphere, as the listed words are few.
    whitened = topics @ np.linalg.pinv(covariance + np.eye(len(covariance)) * covariance.diagonal().mean())

    listed = own >= 0
    is_form = csr_array((np.ones(listed.sum()), (np.flatnonzero(listed), own[listed])), (len(own), own.max() + 1))
    others = topics[listed].sum(axis=0) - is_form @ (is_form.T @ topics)
    likeness = (whitened * others).sum(axis=1)
    return likeness / (likeness.std() or 1)


def _string_topics(strings: Strings) -> np.ndarray:
    """The mean topics of the spam samples that hold each string."""
    is_spam = strings.corpus.is_spam
    row = (np.cumsum(is_spam) - 1)[strings.text[strings.in_spam]]
    uses = csr_array((np.ones(len(row)), (strings.string[strings.in_spam], row)), (len(strings), is_spam.sum()))
    return uses @ _spam_topics(strings.corpus) / (uses.sum(axis=1)[:, None] + PRIOR_SAMPLES)


def _spam_topics(corpus: Corpus) -> np.ndarray:
    """How each spam sample differs from the average one."""
    in_spam = corpus.is_spam[corpus.text_of]
    _, unit = np.unique(corpus.units[in_spam], return_inverse=True)
    row = (np.cumsum(corpus.is_spam) - 1)[corpus.text_of[in_spam]]
    table = TfidfTransformer().fit_transform(csr_array((np.ones(len(unit), bool), (row, unit))))
    *_, axes = randomized_svd(table[:: 1 + table.shape[0] // TOPIC_SAMPLES], TOPICS, n_iter=3, random_state=0)
    topics = normalize(table @ axes.T)
    return topics - topics.mean(axis=0)

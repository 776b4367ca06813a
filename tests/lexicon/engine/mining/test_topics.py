import random

import numpy as np

from lexicon.engine.folding import fold_text
from lexicon.engine.mining.corpus import Corpus
from lexicon.engine.mining.strings import recurring_strings
from lexicon.engine.mining.topics import topic_likeness

CHARACTERS = [each for each in map(chr, range(0x4E00, 0x5200)) if fold_text(each) == each]
WORDS = [first + second for first, second in zip(CHARACTERS[:200:2], CHARACTERS[1:200:2], strict=True)]
KINDS = [(WORDS[:50], CHARACTERS[200:400]), (WORDS[50:], CHARACTERS[400:600])]  # of spam: its words, and its other talk


def likeness(listed):
    """`listed` gives the entry that each listed string is a form of."""
    rng = random.Random(0)
    spam = ["，".join([word, *rng.sample(talk, 20)]) for words, talk in KINDS for word in words for _ in range(6)]
    strings = recurring_strings(Corpus([*spam, "天气很好"], np.array([True] * len(spam) + [False])))
    own = np.array([listed.get(word, -1) for word in strings.words])
    return dict(zip(strings.words, topic_likeness(strings, own), strict=True))


def test_a_word_from_the_same_kind_of_spam_as_listed_words_scores_higher():
    scores = likeness({word: entry for entry, word in enumerate(WORDS[:20])})
    assert np.median([scores[word] for word in WORDS[20:50]]) > max(scores[word] for word in WORDS[50:])


def test_a_listed_word_sees_neither_itself_nor_its_variants():
    scores = likeness({WORDS[0]: 0, WORDS[1]: 0})
    assert scores[WORDS[0]] == scores[WORDS[1]] == 0 != scores[WORDS[2]]


def test_spam_that_is_all_alike_gives_finite_scores():
    strings = recurring_strings(Corpus(["赌球，博彩"] * 3 + ["天气很好"], np.array([True, True, True, False])))
    assert np.isfinite(topic_likeness(strings, np.array([0, -1]))).all()

import random
import re

import numpy as np

from lexicon.engine.mining.corpus import Corpus
from lexicon.engine.mining.strings import recurring_strings


def test_units_keep_latin_words_whole_and_drop_figures():
    corpus = Corpus(["Ｆree ENTRY，加\u200bV信 you've 50元", "發票xx元"], np.array([True, True]))
    assert corpus.spell(corpus.units.tolist()) == ".free entry.加v信.you've.元.发票.元."


def test_counts_agree_with_a_plain_search():
    rng = random.Random(0)
    texts = ["".join(rng.choices("山水火木金，", k=rng.randrange(30))) for _ in range(200)]
    is_spam = np.arange(200) % 4 != 0
    strings = recurring_strings(Corpus(texts, is_spam))
    assert set(strings.length) >= {2, 3, 4, 5}
    for word, spam, places in zip(strings.words, strings.count_texts(is_spam), np.diff(strings.bounds), strict=True):
        assert spam == sum(word in text for text, label in zip(texts, is_spam, strict=True) if label)
        assert places == len(re.findall(f"(?={word})", "\n".join(texts)))


def test_pieces_of_a_respelled_word_and_tails_of_numbers_are_fragments():
    texts = ["来炸金花吧5折起", "玩炸金花了8折起", "有炸金华呢3折起", "去炸金桦啊9折起"]
    assert recurring_strings(Corpus(texts, np.ones(4, bool))).words == ["炸金花"]

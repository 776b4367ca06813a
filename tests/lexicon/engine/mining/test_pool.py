import numpy as np
import pytest

from lexicon.engine import Term
from lexicon.engine.mining.corpus import Corpus
from lexicon.engine.mining.pool import label_strings
from lexicon.engine.mining.strings import recurring_strings
from lexicon.engine.mining.usage import Marks
from lexicon.engine.mining.wordhood import load_dictionary


@pytest.mark.parametrize(
    ("ham", "rejected", "is_kept"),
    [("天气很好", [], False), ("这颗星钻彩真亮", [], True), ("天气很好", ["星钻彩"], True)],
)
def test_a_neighbour_is_dropped_unless_the_word_is_worse_without_it(ham, rejected, is_kept):
    spam = [f"{before}星钻彩{after}" for before, after in zip("上上上来到玩进逛", "送看赢领拿选买开", strict=True)]
    strings = recurring_strings(Corpus([*spam, ham], np.array([True] * len(spam) + [False])))
    no_hits = Marks(*np.empty((3, 0), int))
    words = label_strings(strings, [Term("赌博")], no_hits, rejected, [], load_dictionary()).strings.words
    assert "星钻彩" in words
    assert ("上星钻彩" in words) == is_kept

from collections import Counter

import numpy as np
import pytest

from classifier.engine.families import FAMILY_BITS, FAMILY_MASK, Family
from classifier.engine.features import MAX_FEATURES_PER_CHARACTER, extract, locate
from classifier.engine.restoration import restore, spelling_tables
from classifier.engine.training.spelling import fit_spelling
from classifier.engine.vocabulary import SALTS, index_keys, look_up
from lexicon.engine.folding import code_points, decode, fold_table
from tests.classifier.engine.samples import odd_texts


def keys_of(text, family):
    keys, _ = locate(text, fit_spelling([]))
    return {key for key in keys.tolist() if key & FAMILY_MASK == family}


def restored(model, *texts):
    return decode(restore(*code_points(texts), fold_table(), spelling_tables(model.parameters.spelling)))


@pytest.mark.parametrize("disguise", ["fa piao", "fapiao", "发piao", "法漂", "发*票", "發 票"])
def test_a_word_keeps_its_sound_through_a_disguise(disguise):
    assert keys_of(disguise, Family.SOUND_PAIR) == keys_of("发票", Family.SOUND_PAIR) != set()


def test_width_case_and_invisible_characters_do_not_change_a_word():
    assert keys_of("ＦＲ\u200bee", Family.WORD) == keys_of("free", Family.WORD) != keys_of("fret", Family.WORD)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("堵博", "赌博"), ("带宽", "贷款"), ("贝者博", "赌\0博"), ("发🎫", "发票")],
)
def test_disguises_are_undone_in_place(model, written, meant):
    assert restored(model, written) == meant


@pytest.mark.parametrize("text", ["赌博发票", "堵", "free money"])
def test_other_text_is_left_alone(model, text):
    assert restored(model, text) == text


def test_restoring_does_not_reach_into_the_next_text(model):
    assert restored(model, "堵", "博", "贝", "者博") == "堵博贝者博"


def test_a_batch_has_each_feature_once_and_one_more_for_each_doubling(model):
    texts, spelling = odd_texts(1500), model.parameters.spelling
    found = [keys for part in extract(texts, spelling) for keys in np.split(part.keys, part.bounds[1:-1])]
    for text, keys in zip(texts, found, strict=True):
        occurrences, spans = locate(text, spelling)
        counts = Counter(occurrences.tolist())
        doublings = sum(count.bit_length() - 1 for key, count in counts.items() if key & FAMILY_MASK <= Family.WORD)
        is_repeat = keys & FAMILY_MASK == Family.REPEAT
        assert (keys[~is_repeat].tolist(), is_repeat.sum()) == (list(counts), doublings)
        assert ((spans[:, 0] >= 0) & (spans[:, 0] <= spans[:, 1]) & (spans[:, 1] <= len(text))).all()
        assert len(occurrences) <= MAX_FEATURES_PER_CHARACTER * (len(text) + 1)


@pytest.mark.parametrize("size", [0, 1, 5, 5000])
def test_the_vocabulary_agrees_with_a_dict(size):
    keys = np.random.default_rng(size).integers(0, 2**32, 2 * size + 9, np.uint32)
    known = np.unique(keys[:size])
    vocabulary, rows = index_keys(known)
    by_key = dict(zip(known.tolist(), rows.tolist(), strict=True))
    assert len(set(by_key.values()) - {0}) == len(known)
    expected = [by_key.get(key, 0) << FAMILY_BITS | key & FAMILY_MASK for key in keys.tolist()]
    assert look_up(vocabulary, keys).tolist() == expected


def test_keys_that_crowd_one_bucket_still_get_a_row_each():
    keys = (np.arange(3000) * pow(SALTS[0], -1, 2**32)).astype(np.uint32)
    vocabulary, rows = index_keys(keys)
    assert vocabulary.salt != SALTS[0]
    assert vocabulary.keys[rows].tolist() == keys.tolist()

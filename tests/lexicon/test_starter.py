from collections import Counter

import pytest

from benchmarks.starter_lexicon import starter_lexicon
from lexicon.engine import Matcher, check_word
from lexicon.engine.folding import fold_text

ENTRIES, ALLOWED = starter_lexicon()
TERMS = [entry.term for entry in ENTRIES]


@pytest.fixture(scope="module")
def words_hit():
    matcher = Matcher(TERMS, allow=ALLOWED)
    return lambda text: {hit.word for hit in matcher.find(text)}


def test_every_category_has_both_languages():
    assert len(ENTRIES) >= 700
    assert {entry.action for entry in ENTRIES} == {"mask", "review", "block"}
    categories = {"advert", "fraud", "gambling", "adult", "tobacco", "contraband", "abuse"}
    for is_english in (False, True):
        assert {entry.category for entry in ENTRIES if entry.term.word.isascii() == is_english} == categories


def test_every_word_is_listable_and_unique_after_folding():
    for word in [*ALLOWED, *(word for term in TERMS for word in (term.word, *term.requires, *term.unless))]:
        check_word(word)
    folded = Counter(map(fold_text, [*ALLOWED, *(term.word for term in TERMS)]))
    assert [word for word, count in folded.items() if count > 1] == []


def test_every_word_hits_itself_in_each_of_its_contexts(words_hit):
    texts = [(term.word, f"{term.word}，{context}") for term in TERMS for context in term.requires or [""]]
    assert [text for word, text in texts if word not in words_hit(text)] == []


def test_every_allowed_phrase_holds_a_listed_word_and_passes(words_hit):
    assert [phrase for phrase in ALLOWED if not any(term.word in phrase for term in TERMS)] == []
    assert [phrase for phrase in ALLOWED if words_hit(phrase)] == []


@pytest.mark.parametrize(
    ("word", "guilty", "innocent"),
    [
        ("中华", "中华一条三百，免税", "中华牙膏批发"),
        ("香烟", "低价香烟", "香烟有害健康"),
        ("菠菜", "菠菜平台招代理", "菠菜炒鸡蛋"),
        ("跑分", "跑分赚佣金", "这款手机跑分很高"),
        ("中华", "中华一条三百", "中华旅行社一条龙服务"),
        ("你妈的", "你妈的，又输了", "你妈的电话是多少"),
        ("他妈的", "真他妈的烦", "明天是他妈的生日"),
        ("肉棒", "大肉棒", "给狗买了鸡肉棒"),
        ("escort", "discreet escort, outcall", "a police escort"),
    ],
)
def test_a_word_with_two_senses_hits_in_one(words_hit, word, guilty, innocent):
    assert word in words_hit(guilty)
    assert words_hit(innocent) == set()


@pytest.mark.parametrize(
    "text",
    [
        "男子出售冰毒被判刑十年",
        "三人因出售公民信息被抓",
        "有人高价收购银行卡，千万别卖",
        "幼女视频走红，三岁会背诗",
        "周日你妈逼你去补课吗",
        "这套操你全家都能学",
        "He was charged with possessing meth for sale",
        "Report underage nudes to the hotline",
    ],
)
def test_what_news_or_small_talk_may_say_is_left_to_a_person(words_hit, text):
    assert not words_hit(text) & {entry.term.word for entry in ENTRIES if entry.action == "block"}

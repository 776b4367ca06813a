from lexicon.engine import Term
from lexicon.engine.mining import Judged, Listed
from lexicon.engine.mining.repairs import propose_repairs

CIGARETTES = [
    "低价中华香烟批发",
    "软中华，好烟不贵",
    "免税烟到货，中华三百一条",
    "出售中华、玉溪等名烟",
    "中华烟草专供",
]
TOOTHPASTE = ["我一直用中华牙膏", "牙膏还是中华的好", "超市里中华这款牙膏打折", "中华牙膏薄荷味不错", "买牙膏就选中华"]


def decisions(word, upheld, overturned):
    return [Judged(word, text, True) for text in upheld] + [Judged(word, text, False) for text in overturned]


def listed(*terms):
    return [Listed(term, "tobacco", "review") for term in terms]


def summary(repairs):
    return [(repair.kind, repair.word) for repair in repairs]


def test_finds_the_rules_that_separate_two_senses():
    judged = decisions("中华", CIGARETTES, TOOTHPASTE)
    repairs = propose_repairs(listed(Term("中华")), judged)
    assert summary(repairs)[:2] == [("unless", "牙膏"), ("requires", "烟")]
    best = repairs[0]
    assert (best.overturned_fixed, best.overturned_total, best.upheld_lost, best.upheld_total) == (5, 5, 0, 5)
    assert best.probability > 0.5
    assert [judged[index].text for index in best.examples] == TOOTHPASTE
    assert "retire" not in dict(summary(repairs))


def test_a_fixed_phrase_is_allowed():
    overturned = ["他是Big Ass Fans的员工", "big ass fans makes ceiling units", "We ordered from Big Ass Fans."]
    judged = decisions("ass", ["you big ass", "kiss my ass"], overturned)
    assert summary(propose_repairs(listed(Term("ass")), judged))[0] == ("allow", "ass fans")


def test_an_allowed_phrase_never_hides_another_entry():
    judged = decisions("中华", CIGARETTES, ["我用中华牙膏", "中华牙膏不错", "买了中华牙膏"])
    assert ("allow", "中华牙膏") in summary(propose_repairs(listed(Term("中华")), judged))
    assert ("allow", "中华牙膏") not in summary(propose_repairs(listed(Term("中华"), Term("牙膏")), judged))


def test_an_entry_that_is_always_overturned_is_retired():
    overturned = ["小姐请问几点", "王小姐到了", "这位小姐点咖啡", "小姐姐唱歌", "谢谢李小姐", "大小姐脾气"]
    best = propose_repairs(listed(Term("小姐")), decisions("小姐", [], overturned))[0]
    assert (best.kind, best.word, best.target) == ("retire", "", "小姐")
    assert best.probability > 0.5


def test_a_word_out_of_the_rules_reach_is_not_proposed():
    overturned = [f"{start}中华{'。' * 60}牙膏" for start in "甲乙丙丁"]
    assert "牙膏" not in [
        repair.word for repair in propose_repairs(listed(Term("中华")), decisions("中华", CIGARETTES, overturned))
    ]


def test_nothing_is_proposed_without_cause():
    judged = decisions("中华", CIGARETTES, TOOTHPASTE)
    assert propose_repairs(listed(Term("中华", unless=("牙膏",))), judged) == []
    assert propose_repairs(listed(Term("玉溪")), judged) == []
    assert propose_repairs(listed(Term("中华")), decisions("中华", CIGARETTES, TOOTHPASTE[:1] * 9)) == []
    assert propose_repairs([], []) == []


def test_the_newest_decision_on_a_text_counts():
    judged = decisions("中华", TOOTHPASTE, []) + decisions("中华", CIGARETTES, TOOTHPASTE)
    assert propose_repairs(listed(Term("中华")), judged) == []


def test_long_and_broken_texts_do_no_harm():
    overturned = [f"{'a' * 40}{'中' * 50}华{'b' * 40}\0\ud800{number}" for number in range(6)]
    repairs = propose_repairs(listed(Term("中华")), decisions("中华", CIGARETTES, [*overturned, ""]))
    assert ("requires", "烟") in summary(repairs)

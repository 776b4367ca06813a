import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexicon.engine import KINDS, Hit, Matcher, NearHit, Term, check_word
from lexicon.engine.folding import fold_text
from lexicon.engine.search import WINDOW, Search
from lexicon.engine.tables.conventions import LEET

WORDS = ["香烟", "赌博", "加微信", "代开发票", "六合彩", "casino", "free money", "+v", "168棋牌", "滚"]
PIECES = [
    *WORDS,
    *"香姻烟薇信加贝者博的了我 *,。\n\0\ud800\u200b\u0301ﬁ⑩🚬😀𠮷\U0010ffff1sv",
    "yan",
    "wx",
    "ca",
    "sino",
]


def random_texts(seed, count):
    generator = random.Random(seed)
    return ["".join(generator.choices(PIECES, k=generator.randrange(20))) for _ in range(count)]


def written(matcher, text):
    return [text[hit.start : hit.end] for hit in matcher.find(text)]


@pytest.fixture(scope="module")
def matcher():
    return Matcher(map(Term, WORDS))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("香烟", "exact"),
        ("CASINO", "case"),
        ("ｃａｓｉｎｏ", "width"),
        ("香煙", "traditional"),
        ("香*烟", "noise"),
        ("香\u200b烟", "noise"),
        ("casiiino", "stutter"),
        ("❶❻❽棋牌", "digits"),
        ("6合彩", "digits"),
        ("cаsinο", "confusable"),
        ("cásino", "confusable"),
        ("c4sin0", "leet"),
        ("加薇信", "homophone"),
        ("代开发栗", "lookalike"),
        ("香yan", "pinyin"),
        ("代开fp", "initials"),
        ("贝者博", "split"),
        ("香🚬", "emoji"),
        ("佳-wei-亻言", "split"),
    ],
)
def test_hit_names_its_kind(matcher, text, kind):
    [hit] = matcher.find(text)
    assert (hit.start, hit.end, hit.kind) == (0, len(text), kind)


def test_span_takes_in_the_marks_on_its_last_character():
    assert written(Matcher([Term("cafe")]), "le cafe\u0301 noir") == ["cafe\u0301"]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("listed", "'’")
@pytest.mark.parametrize("typed", "'’‘ʼ＇")
def test_apostrophes_are_all_one(listed, typed, exact):
    matcher = Matcher([Term(f"it{listed}s free", exact=exact, unless=(f"isn{listed}t",)), Term("ll")])
    assert written(matcher, f"yes, it{typed}s free, we{typed}ll say") == [f"it{typed}s free"]
    assert matcher.find(f"it{typed}s free, isn{typed}t it") == []


def test_exact_term_is_folded_and_respects_boundaries_but_takes_no_disguise():
    matcher = Matcher([Term("香烟", exact=True), Term("Casino", exact=True), Term("他妈的", exact=True)])
    assert written(matcher, "香煙，ＣＡＳＩＮＯ") == ["香煙", "ＣＡＳＩＮＯ"]
    assert matcher.find("香*烟，香yan，c4sino，casinos，五香烟熏鸭，你tmd") == []


def test_exact_term_is_not_disguised_by_sharing_a_spelling():
    assert [hit.word for hit in Matcher([Term("香烟", exact=True), Term("香煙")]).find("香*烟")] == ["香煙"]


def test_variant_reports_the_word_and_obeys_its_rules():
    matcher = Matcher([Term("中华", variants=("华子",), unless=("牙膏",))])
    assert matcher.find("来根华子") == [Hit("中华", 2, 4, "variant")]
    assert matcher.find("来根hua子") == [Hit("中华", 2, 6, "variant")]
    assert matcher.find("华子牙膏") == []


def test_word_listed_twice_is_reported_once():
    assert len(Matcher([Term("香烟"), Term("香烟", variants=("香煙",))]).find("香烟")) == 1


def test_word_inside_a_longer_hit_is_spared_the_boundary_test():
    assert Matcher([Term("香烟")]).find("五香烟熏鸭") == []
    assert written(Matcher([Term("香烟"), Term("五香烟熏鸭")]), "五香烟熏鸭") == ["五香烟熏鸭", "香烟"]


@pytest.mark.parametrize(("distance", "count"), [(40, 1), (41, 0)])
def test_rule_word_must_be_near(distance, count):
    matcher = Matcher([Term("中华", requires=("软包",))])
    assert len(matcher.find("中华" + "，" * distance + "软包")) == count
    assert len(matcher.find("软包" + "，" * distance + "中华")) == count


def test_rule_word_is_whole_and_outside_the_hit():
    assert Matcher([Term("slots", requires=("spin",))]).find("slots for spinach") == []
    assert Matcher([Term("香烟", requires=("烟",))]).find("香烟") == []
    assert written(Matcher([Term("中华", requires=("烟",))]), "中华香烟") == ["中华"]


def test_disguise_satisfies_requires_but_excuses_nothing():
    assert written(Matcher([Term("中华", requires=("软包",))]), "ruan包中华") == ["中华"]
    assert written(Matcher([Term("中华", unless=("牙膏",)), Term("牙膏")]), "中华ya膏") == ["中华", "ya膏"]
    assert written(Matcher([Term("赌博")], allow=["禁止赌博"]), "禁止赌*博") == ["赌*博"]


def test_initials_that_two_words_share_stand_for_neither():
    assert written(Matcher([Term("百家乐")]), "真人bjl在线") == ["bjl"]
    assert Matcher([Term("百家乐"), Term("北京路")]).find("真人bjl在线") == []


@pytest.mark.parametrize(
    ("term", "text", "near_hit"),
    [
        (Term("基吧"), "去吃肯德基吧", NearHit("基吧", 4, 6, "exact", "boundary", "肯德基 / 吧")),
        (Term("ass"), "a classic", NearHit("ass", 4, 7, "exact", "inside_word", "classic")),
        (Term("博彩"), "一盘菠菜", NearHit("博彩", 2, 4, "homophone", "implausible", "菠菜")),
        (Term("god"), "a good day", NearHit("god", 2, 6, "stutter", "implausible", "good")),
        (Term("黄片"), "买三黄片", NearHit("黄片", 2, 4, "exact", "allowed", "三黄片")),
        (Term("中华", requires=("烟", "软包")), "中华", NearHit("中华", 0, 2, "exact", "requires", "烟, 软包")),
        (Term("中华", unless=("牙膏",)), "中华牙膏", NearHit("中华", 0, 2, "exact", "unless", "牙膏")),
    ],
)
def test_explain_says_why_a_near_hit_was_dropped(term, text, near_hit):
    matcher = Matcher([term], allow=["三黄片"])
    assert matcher.find(text) == []
    assert matcher.explain(text) == [near_hit]


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("", "empty"),
        (" \u200b", "empty"),
        ("a" * 101, "101"),
        ("ﬃ" * 34, "102"),
        ("a\0b", "NUL"),
        ("a\ud800", "surrogate"),
    ],
)
def test_bad_word_is_refused_with_its_cause(word, cause):
    with pytest.raises(ValueError, match=cause):
        check_word(word)
    with pytest.raises(ValueError, match=cause):
        Matcher([Term(word)])


def test_one_string_is_not_taken_for_a_tuple_of_rule_words():
    with pytest.raises(TypeError, match="tuple"):
        Term("中华", requires="软包")


def test_nothing_to_find_or_nowhere_to_look(matcher):
    assert Matcher([]).find_many(["香烟", ""]) == [[], []]
    assert Matcher([]).explain("香烟") == matcher.find("") == matcher.explain("\u200b") == matcher.find_many([]) == []


def test_no_hit_runs_from_one_text_into_the_next(matcher):
    assert matcher.find_many(["香", "烟", "cas", "", "ino", "加薇", "信"]) == [[]] * 7


def test_hits_of_random_texts_are_well_formed_and_the_same_in_a_batch(matcher):
    texts = random_texts(1, 1500)
    all_hits = matcher.find_many(texts)
    assert all_hits == [matcher.find(text) for text in texts]
    assert len({hit.kind for hits in all_hits for hit in hits}) > 5
    for text, hits in zip(texts, all_hits, strict=True):
        assert hits == sorted(set(hits), key=lambda hit: (hit.start, hit.end, hit.word))
        for found in [*hits, *matcher.explain(text)]:
            assert 0 <= found.start < found.end <= len(text)
            assert found.kind in KINDS
        assert all(text[hit.start : hit.end] == hit.word for hit in hits if hit.kind == "exact")


def test_exact_latin_terms_agree_with_a_regular_expression():
    generator = random.Random(2)
    words = {"".join(generator.choices("abжд", k=generator.randint(1, 4))) for _ in range(40)}
    matcher = Matcher(Term(word, exact=True) for word in words)
    for _ in range(300):
        text = "".join(generator.choices("abждAЖ  ,", k=40))
        expected = [found.span() for found in re.finditer(r"\w+", text) if found[0].lower() in words]
        assert [(hit.start, hit.end) for hit in matcher.find(text)] == expected


def test_every_word_is_found_through_randomly_mixed_routes():
    forms = [("代", "dai", "亻弋", "玳"), ("开", "開", "KAI"), ("发", "發", "fā"), ("票", "piao", "漂", "🎫")]
    generator, matcher = random.Random(3), Matcher([Term("代开发票")])
    for _ in range(500):
        disguise = generator.choice(["", "*", " ", "\u200b", "~~"]).join(map(generator.choice, forms))
        before = "".join(generator.choices("ﬁ𠮷😀\0，", k=generator.randrange(5)))
        assert written(matcher, f"{before}，{disguise}，好") == [disguise]


@pytest.mark.parametrize(
    ("letter", "stand_in"), [(letter, sign) for letter in LEET for sign in LEET[letter].split() if sign.isalnum()]
)
def test_every_stand_in_works_inside_a_latin_word(letter, stand_in):
    text = f"kem{stand_in}dre"
    assert written(Matcher([Term(f"kem{letter}dre")]), f"the {text} of it") == [text]


def test_skipping_idle_latin_words_loses_no_match():
    words = ["viagra", "free money", "wolf pills", "微信vip", "绿卡", "银行", "b0t1x", "café crème", "жаб hill"]
    pieces = [*"viagr afl1vvu0 *.,жаé微卡", "ph", "vv", "money", "weixin", "lv", "lu", "ka", "yin", "hang", "xing"]
    generator, matcher = random.Random(4), Matcher(map(Term, words))

    def disguise(word):
        stand_ins = {"i": "l", "l": "i", "u": "v", "w": "vv", "f": "ph", "0": "o", "1": "l", "a": "а", " ": ""}
        stand_ins |= {"微": "wei", "信": "xin", "绿": "lu", "卡": "ka", "银": "yin", "行": "hang"}
        return "".join(generator.choice([sign, stand_ins.get(sign, sign * 2), sign]) for sign in word)

    texts = [
        " ".join([*generator.choices(pieces, k=2), disguise(generator.choice(words)), *generator.choices(pieces, k=2)])
        for _ in range(2000)
    ]
    search = matcher._search
    skipping = search.matches(texts, 12.0).tolist()
    search._targets.grams[:] = 0xFF  # every run of letters may now be part of a word
    assert skipping == search.matches(texts, 12.0).tolist()
    assert len(skipping) > 1500


def test_exact_han_terms_agree_with_plain_searching():
    generator, rare = random.Random(5), "鱻麤龘𠮷"
    words = {"".join(generator.choices(rare, k=generator.randint(1, 7))) for _ in range(60)}
    search = Search(spellings := sorted(map(fold_text, words)), [], len(words))
    texts = [fold_text("".join(generator.choices(rare + "，", k=generator.randrange(40)))) for _ in range(200)]
    assert sorted(search.matches(texts)[["text", "start", "spelling"]].tolist()) == [
        (index, start, number)
        for index, text in enumerate(texts)
        for start in range(len(text))
        for number, spelling in enumerate(spellings)
        if text.startswith(spelling, start)
    ]


def test_long_text_has_each_hit_once_wherever_the_windows_meet(matcher):
    line = "这里有香yan，"
    count = 2 * WINDOW // len(line) + 100
    short, long = matcher.find_many([line, "，，" + line * count])
    assert len(short) == 1
    assert [hit.start for hit in long] == [5 + index * len(line) for index in range(count)]


@pytest.mark.parametrize("filler", ["a", "*", "香", "*$@!|", "鱻麤龘"])
def test_word_is_found_after_hostile_text(matcher, filler):
    assert written(matcher, filler * 5000 + "，加薇信，c4s" + "i" * 4000 + "no") == [
        "加薇信",
        "c4s" + "i" * 4000 + "no",
    ]


def test_threads_share_a_matcher(matcher):
    batches = [random_texts(seed, 200) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(matcher.find_many, batches)) == list(map(matcher.find_many, batches))


def test_importing_the_engine_loads_nothing_heavy():
    script = "import sys, lexicon.engine; print({'numba', 'jieba', 'pypinyin', 'opencc'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

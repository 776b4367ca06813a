import random

import pytest

from moderation.engine.waves.differences import CONTEXT, addresses, compare
from moderation.engine.waves.grouping import MAX_LENGTH, MIN_SIMILARITY, join_wave, keys_of, outlines, similarity
from moderation.engine.waves.screens import MAX_MEMBERS, MAX_ROWS, fill_screen
from tests.corpus import FILLER

ADVERT = "恭喜您获得88元彩金，注册即可领取，名额有限，详情请看 a1b2.com"
ENGLISH = "Congratulations, you have won 500 pounds! Call 09061701461 now to claim your prize"


def waves_of(texts, scenes=None):
    firsts = {}
    return [
        join_wave(number, outline, keys_of(outline, scenes[number] if scenes else "chat"), firsts)
        for number, outline in enumerate(outlines(texts))
    ]


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (ADVERT, "恭喜您获得1288元彩金，注册即可领取，名额有限，详情请看 https://zz9.vip/x"),
        (ADVERT, "恭*喜*您獲得⑧⑧元彩金 註冊即可領取 名額有限 詳情請看"),
        (ADVERT, "公喜您或得88圆采今，住册即可ling取，明额有线，详情请看 a1b2.com"),
        (ENGLISH, "CONGRATULATIONS you have won 900 pounds. Call 09050001808 now to claim your reward"),
        ("你好", "你\u200b好"),
    ],
)
def test_a_disguised_or_renumbered_copy_joins(first, other):
    assert waves_of([first, other]) == [0, 0]


@pytest.mark.parametrize(
    "texts",
    [[ADVERT, ENGLISH], ["我喜欢你", "我不喜欢你"], ["13800138000", "13900139000"], ["", "😀", "\0\ud800", "a.com"]],
)
def test_other_texts_and_short_ones_stay_apart(texts):
    assert waves_of(texts) == list(range(len(texts)))


def test_a_wave_keeps_to_its_scene():
    assert waves_of([ADVERT] * 3, ["chat", "mail", "chat"]) == [0, 1, 0]


def test_small_steps_do_not_chain():
    texts = [FILLER[start : start + 20] for start in range(25)]
    shapes, waves = outlines(texts), waves_of(texts)
    assert 1 < len(set(waves)) < len(texts) / 2
    assert all(similarity(shape, shapes[wave]) >= MIN_SIMILARITY for shape, wave in zip(shapes, waves, strict=True))


def test_the_pieces_spell_both_texts():
    chance = random.Random(0)
    for _ in range(300):
        first, other = ("".join(chance.choices("香烟 ab1\n😀<", k=chance.randrange(30))) for _ in range(2))
        pieces = compare(first, other)
        assert "".join(text for kind, text in pieces if kind != "removed") == other
        assert "".join(text for kind, text in pieces if kind != "added") == first


def test_a_long_text_shows_only_the_surroundings_of_a_difference():
    pieces = compare(f"{FILLER * 50}不要{FILLER * 50}", f"{FILLER * 50}要{FILLER * 50}")
    assert [text for kind, text in pieces if kind != "same"] == ["不"]
    assert sum(len(text) for _, text in pieces) < 5 * CONTEXT


@pytest.mark.parametrize(
    "ending",
    [
        "a1b3.com",
        "a1b2.com/x",
        "加微信abc123",
        "找 lucky",
        "1380 0138 000",
        "八八六六七七五五",
        "@seller_one",
        "x.zzzz",
    ],
)
def test_whatever_might_be_an_address_counts(ending):
    first, other = addresses([ADVERT, f"{ADVERT}，{ending}"])
    assert other - first


@pytest.mark.parametrize(
    ("sentence", "one", "another"),
    [
        ("More photos every day, see @{}", "alice", "mallory"),
        ("More photos every day. I am {} on Telegram", "alice", "mallory"),
        ("More photos every day, Snapchat:\n{}", "alice", "mallory"),
        ("To stop these alerts text STOP to {}", "87121", "80086"),
        ("账单已出，详情请致电{}", "95588", "95013"),
        ("每天更新，公眾號：{}", "小城故事", "午夜剧场"),
        ("每天更新，请看{}.中国", "小城", "午夜"),
        ("The files are at {}", "1.2.3.4", "1.2.3.5"),
    ],
)
def test_a_handle_may_be_a_plain_word_and_a_number_short(sentence, one, another):
    first, other, same = addresses([sentence.format(one), sentence.format(another), f"Hi! {sentence.format(one)}!"])
    assert other - first and same == first


def test_amounts_codes_and_english_words_are_no_addresses():
    assert addresses(["验证码 482913，金额 12.50 元", "Your well-known parcel arrives on Monday"]) == [set(), set()]


def test_a_screen_is_bounded():
    first = (0, "a", 10)
    assert len(fill_screen(first, *((n, "a", 10) for n in range(1, 999)))) == MAX_MEMBERS
    assert len(fill_screen(first, *((n, str(n), 10) for n in range(1, 999)))) == MAX_ROWS
    assert fill_screen((0, "a", MAX_LENGTH + 1), (1, "b", 10), (2, "a", MAX_LENGTH + 1)) == [2]

import random

import pytest

from lexicon.engine.detectors import DETECTORS, detect_many

# The detector, a text with the expected span in «», and the plain form.
FOUND = [
    ("link", "see «https://Example.com/Ab?x=1&y=2».", "example.com/Ab?x=1&y=2"),
    ("link", "打开«http://example.com/a»，领取", "example.com/a"),
    ("link", "«http://example.com»。ok", "example.com"),
    ("link", "«http://192.0.2.7:8080/x»", "192.0.2.7:8080/x"),
    ("link", "«http://bank.com@evil.example/»", "evil.example"),
    ("link", "«http://bank.com.evil.example»", "bank.com.evil.example"),
    ("link", "«http:t.cn/Ab1»", "t.cn/Ab1"),
    ("link", "«http://例子.中国»", "例子.中国"),
    ("link", "«hxxps://example[.]com»", "example.com"),
    ("link", "网址«ｗｗｗ．ｅｘａｍｐｌｅ．ｃｏｍ»快来", "example.com"),
    ("link", "«www點example點com點cn»", "example.com.cn"),
    ("link", "ok。«example。com»", "example.com"),
    ("link", "go to «example (dot) org» now", "example.org"),
    ("link", "go to «example dot com» now", "example.com"),
    ("link", "«w w w . e x a m p l e . c o m»", "example.com"),
    ("link", "上«example点c0m»", "example.com"),
    ("link", "晚上8点«example.net»见", "example.net"),
    ("link", "«exa\u200bmple.com»", "example.com"),
    ("link", "«t.me/SomeGroup»", "t.me/SomeGroup"),
    ("link", "来«ab8866.top»玩", "ab8866.top"),
    ("link", "«www.example.museum»", "example.museum"),
    ("link", "«www,example,com»", "example.com"),
    ("link", "上«www、example、cc»看", "example.cc"),
    ("link", "«example。c。o。m»", "example.com"),
    ("link", "«example.c-0-m»", "example.com"),
    ("link", "打开«192.0.2.7:8080/x»", "192.0.2.7:8080/x"),
    ("phone", "«138 0013 8000»万经理", "13800138000"),
    ("phone", "电话：«55550123»人事部", "55550123"),
    ("phone", "«I38OO138OOO»", "13800138000"),
    ("qq", "QQ«12345678»次日达", "12345678"),
    ("qq", "qq联系方式«1234567»", "1234567"),
    ("wechat", "➕🛰️«abc123»", "abc123"),
    ("wechat", "加卫星 «abc123»", "abc123"),
    ("wechat", "卫星«13800138000»", "13800138000"),
    ("wechat", "威亻言 «abc123»", "abc123"),
    ("wechat", "加我的v «abc123»", "abc123"),
    ("wechat", "微信搜一搜«abc123»", "abc123"),
    ("phone", "找我«13800138000»一起玩", "13800138000"),
    ("phone", "«+86 138-0013-8000»", "13800138000"),
    ("phone", "«１３８００１３８０００»", "13800138000"),
    ("phone", "«①③⑧⓪⓪①③⑧⓪⓪⓪»", "13800138000"),
    ("phone", "打«幺三八零零一三八〇〇〇»吧", "13800138000"),
    ("phone", "«壹叁捌00壹叁捌000»", "13800138000"),
    ("phone", "«1 3 8 0 0 1 3 8 0 0 0»", "13800138000"),
    ("phone", "«138🌸0013🌸8ooo»", "13800138000"),
    ("phone", "«138.0013.8000»", "13800138000"),
    ("phone", "2024-03-15 «13800138000» 20", "13800138000"),
    ("phone", "tel«13800138000»", "13800138000"),
    ("phone", "«(010)5555-0123»", "01055550123"),
    ("phone", "«+86 10 5555 0123»", "01055550123"),
    ("phone", "«400-555-0123»", "4005550123"),
    ("phone", "详询：«55550123» 8号楼", "55550123"),
    ("phone", "«(415) 555-0123»", "+14155550123"),
    ("phone", "«+1 415 555 0123»", "+14155550123"),
    ("phone", "«+44 20 7946 0123»", "+442079460123"),
    ("qq", "QQ：«123456789»", "123456789"),
    ("qq", "加扣扣«一二三四五六七八九»", "123456789"),
    ("qq", "企鹅号 «123 456 789»", "123456789"),
    ("qq", "＋Ｑ«①②③④⑤⑥»", "123456"),
    ("qq", "q.q群«12345678» 24小时", "12345678"),
    ("qq", "🐧«123456789»", "123456789"),
    ("wechat", "微信：«Abc_123»。", "abc_123"),
    ("wechat", "加薇信«ａｂｃ１２３»领取", "abc123"),
    ("wechat", "vx«abc123»", "abc123"),
    ("wechat", "v信 «a b c 1 2 3»", "abc123"),
    ("wechat", "+V «abc123»", "abc123"),
    ("wechat", "十\\/:«138 0013 8000»", "13800138000"),
    ("wechat", "薇：«12345678»", "12345678"),
    ("wechat", "微信号«sunflower»", "sunflower"),
    ("wechat", "my WeChat ID is «sunflower»", "sunflower"),
]

INNOCENT = [
    "2024-03-15 13:45:00",
    "15.03.2024 100",
    "会议 13:30-15:30 302室",
    "售价13,800,138,000",
    "总额13800138000元",
    "月薪15000-180000",
    "订单号：13800138000",
    "Order #13800138000",
    "快递SF13800138000",
    "身份证110101199003071234",
    "圆周率3.14159265358",
    "开奖 13 15 18 22 27 3 09",
    "尺码150 1600 1700",
    "192.168.100.12",
    "version 13.10.1234.567",
    "升级到v10.2.3456",
    "v20240315 is out",
    "open main.py, setup.sh, notes.md and photos.zip",
    "parser.cc and example.com.pdf",
    "I got home.It was late.So I slept.in the morning",
    "That was the gross.Net pay is lower",
    "It closed in 2019.So we left",
    "written in ASP.NET",
    "write to ann@example.com",
    "晚上8点cc来我家",
    "一五一十，三三两两，七七八八",
    "FAQ 12345678",
    "Q3 2024 100",
    "每月扣12000",
    "折扣20240315",
    "范围：100000-200000",
    "胸围：100 105 110",
    "QQ有100000人在线",
    "微信支付了100000元",
    "微信Android版",
    "add me on wechat tomorrow",
    "微星RTX4090显卡",
    "这颗卫星是Landsat8",
    "国家卫 covid19",
    "微信 23456 步",
    "微信100000+阅读",
    "QQ20240315版本",
    "咨询2023-2024学年的安排",
    "ask mr.wang or li.xin",
    "subnet 192.0.2.0/24",
    "very2good vacation2024",
    "",
    "\0\ud800",
]


def found(text, names=DETECTORS):
    return [(d.detector, text[d.start : d.end], d.value) for d in detect_many([text], names)[0]]


def unmarked(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("detector", "marked", "value"), FOUND)
def test_finds_the_span_and_the_plain_form(detector, marked, value):
    span = marked[marked.index("«") + 1 : marked.index("»")]
    assert found(unmarked(marked), [detector]) == [(detector, span, value)]


@pytest.mark.parametrize("text", INNOCENT)
def test_leaves_innocent_text_alone(text):
    assert found(text) == []


def test_reports_from_left_to_right():
    text = "QQ 12345678，电话13800138000/13900139000，example.com"
    assert [value for *_, value in found(text)] == ["12345678", "13800138000", "13900139000", "example.com"]


def test_nothing_spans_two_texts():
    assert detect_many(["1380013", "8000", "qq", "123456", "example.", "com"]) == [[]] * 6


def test_an_unknown_detector_is_named():
    with pytest.raises(ValueError, match="'fax'"):
        detect_many(["text"], ["fax"])


def test_no_texts_and_no_detectors():
    assert detect_many([]) == []
    assert detect_many(["13800138000"], []) == [[]]


def test_a_batch_finds_what_each_text_finds_alone():
    rng = random.Random(0)
    pieces = [unmarked(text) for _, text, _ in FOUND] + INNOCENT + list("1. \u200b加vq点")
    texts = ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(1000)]
    batch = detect_many(texts)
    assert batch == [detect_many([text])[0] for text in texts]
    assert all(0 <= d.start < d.end <= len(text) for text, row in zip(texts, batch, strict=True) for d in row)


def test_any_mix_of_digit_forms_has_one_value():
    rng = random.Random(0)
    forms = ["0123456789", "０１２３４５６７８９", "⓪①②③④⑤⑥⑦⑧⑨", "零一二三四五六七八九", "零壹貳叁肆伍陸柒捌玖"]
    for _ in range(300):
        digits = "13" + "".join(rng.choices("0123456789", k=9))
        written = rng.choice(["", " ", "*", "\u200b", "--"]).join(rng.choice(forms)[int(d)] for d in digits)
        assert found(f"\u200b找我{written}吧", ["phone"]) == [("phone", written, digits)]

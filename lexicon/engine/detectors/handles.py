"""QQ and WeChat handles. Neither has a telling shape, so each needs a word that announces it."""

import re
from collections.abc import Iterator

from lexicon.engine.detectors.batch import Batch, Found
from lexicon.engine.detectors.digits import DIGIT, GAP, NO_UNIT, NOISE, is_other_figure, number, plain_digits
from lexicon.engine.detectors.phones import MOBILE

ADD = "(?:[加伽咖茄迦珈笳痂枷架佳+十➕]|(?<![国这那哪每一大商卖买厂专玩我你他])家)"
ADD_BEFORE = re.compile(rf"(?:{ADD}[我的下个一]{{0,3}}|\badd(?: me| my)?(?: on)?){GAP}$")
ADD_REACH = 16
# What may stand between the announcing word and the handle.
LINKING_WORD = (
    r"[账帐]号|号码|[号群裙是为搜索加我]|客服|好友|联系(?:方式)?|公众号|一搜|咨询|了解|同[步号]|(?:id|is|me|at)\b"
)
LINKING = rf"(?P<linking>(?:{LINKING_WORD}|{NOISE}){{0,8}}+)"

KOU = "[q扣抠筘叩蔻寇釦ꝗ]"
QQ = re.compile(
    rf"(?:(?P<name>{KOU}{GAP}{KOU}|{KOU}[群裙号]|企{GAP}鹅|秋秋|球球|🐧|koukou)|{KOU}|[群裙])"
    rf"{LINKING}(?P<handle>{number(5, 11)}){NO_UNIT}"
)

WEI = r"(?:[微薇威维唯嶶溦㣲葳徽徵巍魏蔚卫围胃v∨]|wei|\\/)"
XIN = "(?:[信心芯新欣辛鑫馨星伈訫x❤♥💗]|xin|亻言)"
SPELLED_OUT = rf"[a-z](?:{NOISE}{{1,2}}[a-z0-9](?![a-z0-9])){{5,19}}"
WECHAT = re.compile(
    rf"(?:(?P<name>{WEI}{GAP}{XIN}|{WEI}号|w{GAP}x|we ?chat|绿泡泡)|{WEI}|🛰){LINKING}"
    rf"(?:(?P<digits>{MOBILE}|(?={DIGIT}){number(6, 11)}){NO_UNIT}"
    rf"|(?P<id>{SPELLED_OUT}|[a-z][-_a-z0-9]{{4,18}}[a-z0-9])(?![_a-z0-9@]|://|\.(?:com|cn|net|qq)\b))"
)
# A WeChat id may be a plain word, but these name a product.
PRODUCT = re.compile(r"(?:iphone|ipad|android|windows|macos|ios|harmonyos)[0-9]*[a-z]*")
# These stand for 微信 only after an invitation or before a label.
TWO_SENSES = {"卫星", "微星", "威信", "维新", "唯心"}
ORDINARY_WORD = re.compile("[a-z]{2}|[折抵回纽代]扣|[人族种]群|[范周胸腰臀]围|[权示]威|[思二三]维|[厨门环]卫")


def find_qq(batch: Batch) -> Iterator[Found]:
    for match in QQ.finditer(batch.folded):
        value = plain_digits(match["handle"])
        if value.startswith("0") or is_other_figure(match["handle"]) or _is_inside_word(match):
            continue
        is_long = len(value) >= 8 and match["handle"].isalnum()
        if match["name"] or _is_invitation(match) or is_long or (_is_labelled(match) and len(value) >= 7):
            yield *match.span("handle"), value


def find_wechat(batch: Batch) -> Iterator[Found]:
    for match in WECHAT.finditer(batch.folded):
        if _is_inside_word(match) or (match["name"] in TWO_SENSES and not _is_offered(match)):
            continue
        if value := _wechat_number(match) if match["digits"] else _wechat_id(match):
            yield *match.span("digits" if match["digits"] else "id"), value


def _wechat_number(match: re.Match[str]) -> str | None:
    written = match["digits"]
    value = plain_digits(written)
    announced = match["name"] or _is_offered(match)
    return value if announced and not is_other_figure(written) else None


def _wechat_id(match: re.Match[str]) -> str | None:
    written = match["id"]
    value = re.sub("[^a-z0-9]", "", written) if re.fullmatch(SPELLED_OUT, written) else written
    is_plain_word = value.replace("-", "").isalpha()
    touches_cue = re.search("[a-z]$", match.string[match.start() : match.start("id")])
    if PRODUCT.fullmatch(value) or (touches_cue and (is_plain_word or not match["name"])):
        return None
    if is_plain_word:
        # "add me on wechat tomorrow" gives no handle; 加微信 tomorrow does.
        is_chinese = not match[0].isascii()
        announced = match["name"] and (_is_labelled(match) or (is_chinese and _is_invitation(match)))
        return value if announced or (_is_labelled(match) and _is_invitation(match)) else None
    return value if match["name"] or _is_offered(match) else None


def _is_offered(match: re.Match[str]) -> bool:
    is_mobile = match["digits"] and re.fullmatch(MOBILE, match["digits"])
    return bool(is_mobile) or _is_invitation(match) or _is_labelled(match)


def _is_invitation(match: re.Match[str]) -> bool:
    return ADD_BEFORE.search(match.string, max(match.start() - ADD_REACH, 0), match.start()) is not None


def _is_labelled(match: re.Match[str]) -> bool:
    return re.search("[:号]|id", match["linking"]) is not None or (match["name"] or "").endswith("号")


def _is_inside_word(match: re.Match[str]) -> bool:
    """Whether the announcement is only the end of an ordinary word, as in FAQ or 折扣."""
    return ORDINARY_WORD.fullmatch(match.string, max(match.start() - 1, 0), match.start() + 1) is not None

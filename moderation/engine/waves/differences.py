"""How a member of a wave differs from the text that the reviewer reads."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from lexicon.engine.detectors import detect_many
from lexicon.engine.folding import fold_text

CONTEXT = 30  # characters kept on each side of a difference
TOKEN = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)
# The detectors want proof. Before a pass spreads, whatever could be an address counts as one.
STRING = re.compile(r"[a-z0-9]++(?:[-_.@/:?=#]++[a-z0-9]++)*+")
LONG_NUMBER = re.compile(r"[0-9零〇一二三四五六七八九](?:[\W_]?[0-9零〇一二三四五六七八九]){6,}")
NETWORK_ADDRESS = re.compile(r"(?<![0-9])[0-9]{1,3}(?:\.[0-9]{1,3}){3}")
# A handle can be any word and a short code any number, so the whole clause that announces one counts.
CLAUSE_END = re.compile(r"(?<!:)(?:[,;!?。\n]|\.\s)")
ANNOUNCES = re.compile(
    r"@|\.(?:中国|公司|网络|网址|рф)"
    r"|(?<![a-z])(?:telegram|tg|whatsapp|wechat|signal|skype|discord|kik|viber|line|snap(?:chat)?|insta(?:gram)?|ig"
    r"|facebook|fb|twitter|tiktok|youtube|onlyfans|cashapp|venmo|paypal|id|handle|username|search|google|follow|dm"
    r"|add me|find me|contact|call|dial|text|txt|sms|reply|send)(?![a-z])"
    r"|微信|公众号|视频号|小程序|抖音|快手|微博|小红书|贴吧|闲鱼|淘宝|旺旺|陌陌|钉钉|电报|飞机|频道|账号|帐号|昵称"
    r"|搜|关注|加我|加群|私信|联系|电话|热线|致电|拨|回复|发送"
)
HAN = re.compile("[\u4e00-\u9fff]")
MIN_ADDRESS_LENGTH = 4


class Piece(NamedTuple):
    kind: Literal["same", "added", "removed"]
    text: str


def compare(first: str, other: str) -> list[Piece]:
    """`other` in pieces, with what it lacks of `first`. Long stretches that are the same lose their middle."""
    tokens = TOKEN.findall(first), TOKEN.findall(other)
    in_first, in_other = ([0, *accumulate(map(len, side))] for side in tokens)
    pieces = []
    for step in Indel.opcodes(*tokens):
        if step.tag == "delete":
            pieces.append(Piece("removed", first[in_first[step.src_start] : in_first[step.src_end]]))
        else:
            text = other[in_other[step.dest_start] : in_other[step.dest_end]]
            pieces.append(Piece("same", _shortened(text)) if step.tag == "equal" else Piece("added", text))
    return pieces


def addresses(texts: Sequence[str]) -> list[set[str]]:
    """The links and handles in each text, and all else that might be one.

    Each counts as it is written, since folding would make shöp.com the same as shop.com.
    """
    return [
        {text[address.start : address.end] for address in found} | _possible_addresses(fold_text(text))
        for text, found in zip(texts, detect_many(texts), strict=True)
    ]


def _possible_addresses(folded: str) -> set[str]:
    strings = {string for string in STRING.findall(folded) if len(string) >= MIN_ADDRESS_LENGTH and string.islower()}
    if not HAN.search(folded):  # among Chinese, even a plain Latin word may be a handle
        strings = {string for string in strings if not string.replace("-", "").isalpha()}
    clauses = {clause.strip(" .") for clause in CLAUSE_END.split(folded) if ANNOUNCES.search(clause)}
    return strings | clauses | {*LONG_NUMBER.findall(folded), *NETWORK_ADDRESS.findall(folded)}


def _shortened(text: str) -> str:
    return f"{text[:CONTEXT]} … {text[-CONTEXT:]}" if len(text) > 3 * CONTEXT else text

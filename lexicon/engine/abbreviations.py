"""Which runs of initials stand for a Chinese word."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lexicon.engine.folding import decode, encode, syllable_names, syllable_table

# Abbreviations that readers know without help, though they are short or have vowels.
WELL_KNOWN = {
    "傻逼": ("sb",), "傻比": ("sb",), "脑残": ("nc",), "牛逼": ("nb",), "装逼": ("zb",), "二逼": ("2b",),
    "鸡巴": ("jb",), "他妈": ("tm",), "他妈的": ("tmd",), "你妈的": ("nmd",), "操你妈": ("cnm",), "草泥马": ("cnm",),
    "你妈逼": ("nmb",), "你妈死了": ("nmsl",), "妈卖批": ("mmp",), "妈的智障": ("mdzz",), "卧槽": ("woc",),
    "约炮": ("yp",), "微信": ("wx", "vx"), "加微信": ("+vx", "+wx"), "支付宝": ("zfb",), "公众号": ("gzh",),
}  # fmt: skip
WITHIN_WORD = re.compile("|".join(WELL_KNOWN))

# Vowelless strings that already mean something else.
TAKEN = frozenset(
    """
    bbc bbq bbs bmp bmw bps brb btc btw cctv cbd cdn cfr cmd cnc cnn cpc cpp crm crt csdn css csv ctrl ddr dhcp dhl
    djs dll dlna dnf dns dps dsl dsp fps ftp gdp gmt gprs gps gpt gsm gtx hdd hdr hhh hhhh hmm htc htm html http https
    jdk jpg jsp kbps kfc kpl ktv lbs lcd lgbt ltd mbps mhz mkdr mmm mms mph mrs msg msn mtv nfc nfl nhl npc npm ntfs
    pcb pcs pdd pdf phd php pls plz pmp png ppm pps ppt pptx psd psp qwq rgb rmb rpg rpm rss rtx scp sdk shh sky sms
    smtp sns sql src ssd ssh ssl std tbd tcl tcp tft thx tls tmp tnt txt wmz wps wtf www xls xlsx xml xxl xxx xxxl xyz
    yyds zzz cry dry fly fry gym shy spy try why
    """.split()  # noqa: SIM905 - a list would take a page
)

CONSONANTS = frozenset("bcdfghjklmnpqrstwxyz")
# When more than this share of all strings of one length are some word's initials, they no longer point to a word.
HIGHEST_DENSITY = 0.04


def abbreviate(words: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The abbreviations of those folded words that have any: well-known ones, and unambiguous initials."""
    distinct = list(set(words))
    letters = np.array([ord(name[:1] or "?") for name in syllable_names()])
    joined = encode("\n".join(distinct))
    all_initials = decode(np.where(joined == ord("\n"), joined, letters[syllable_table()[joined]])).splitlines()
    uses, lengths = Counter(all_initials), Counter(map(len, all_initials))
    abbreviations: dict[str, tuple[str, ...]] = {
        word: (initials,)
        for word, initials in zip(distinct, all_initials, strict=True)
        if uses[initials] == 1
        and _is_distinctive(initials)
        and lengths[len(initials)] <= HIGHEST_DENSITY * len(CONSONANTS) ** len(initials)
    }
    for word in filter(WITHIN_WORD.search, distinct):
        known = [word.replace(part, short) for part, shorts in WELL_KNOWN.items() if part in word for short in shorts]
        abbreviations[word] = tuple(dict.fromkeys([*abbreviations.get(word, ()), *known]))
    return abbreviations


def is_well_known(initials: str) -> bool:
    """Whether they can be recognised even where there is no Chinese around them."""
    return len(initials) > 2 and any(initials in shorts for shorts in WELL_KNOWN.values())


def _is_distinctive(initials: str) -> bool:
    return len(initials) >= 3 and CONSONANTS.issuperset(initials) and len(set(initials)) > 1 and initials not in TAKEN

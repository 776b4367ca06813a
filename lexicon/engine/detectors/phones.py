"""Phone numbers: those with a telling shape, and any that a word such as 电话 announces."""

import re
from collections.abc import Iterator

from lexicon.engine.detectors.batch import Batch, Found
from lexicon.engine.detectors.digits import (
    DIGIT,
    GAP,
    NEXT_DIGIT,
    NO_AMOUNT,
    NO_UNIT,
    NOISE,
    NUMBER_END,
    digit,
    digit_groups,
    is_other_figure,
    number,
)

MOBILE = rf"(?:{digit('1')}{GAP}|(?<![a-z])[li]){digit('3456789')}{NEXT_DIGIT}{{9}}{NUMBER_END}"
LANDLINE = rf"{digit('0')}{digit('123456789')}{DIGIT}{{1,3}}{GAP}{number(6, 8)}"
HOTLINE = rf"{digit('48')}{digit('0')}{{2}}{NEXT_DIGIT}{{7}}{NUMBER_END}"
PHONE = re.compile(
    rf"""(?=[+(]|{DIGIT}|[li][3-9])(?<![0-9])(?:
        (?:\(?(?:\+|00)?86\)?[- ]?)?(?P<chinese>{MOBILE})
      | (?:\+|00)86[- ]?(?P<trunkless>[1-9](?:[- ]?[0-9]){{9,10}})
      | (?:\+?1[-. ])?(?P<american>(?:\([2-9][0-9]{{2}}\)\ ?|[2-35-9][0-9]{{2}}[-.]|4(?!00)[0-9]{{2}}[-.])
                                   [2-9][0-9]{{2}}[-.][0-9]{{4}})
      | \+(?P<international>[1-9][0-9]{{10,12}}+|[1-9][0-9]{{0,2}}[- ](?:[-() ]{{0,2}}[0-9]){{8,11}})
      | (?:\((?=0[0-9]{{2,3}}\)))?(?P<national>{LANDLINE}|{HOTLINE}){NO_UNIT}
      | (?P<local>{number(7, 12)}){NO_UNIT}
    )(?![0-9]){NO_AMOUNT}""",
    re.VERBOSE,
)

CUE_REACH = 16
_LINKING = rf"(?:号码?|是|为|请|\b(?:number|no|is|me|us|now|on|at)\b|{NOISE})*$"
CALL_CUE = re.compile(
    rf"(?:电话|手机|热线|专线|座机|致电|来电|拨打|详询|咨询|垂询|联系|[☎📞📱]|(?<![a-z])(?:tel|phone|call|mobile|whatsapp)){_LINKING}"
)
SERIAL_CUE = re.compile(
    rf"(?:订单|单号|编号|编码|流水|卡号|尾号|序列|货号|型号|批号|学号|工号|条码|验证码|金额|[¥$€£]"
    rf"|(?<![a-z])(?:order|invoice|tracking|serial|ref|isbn|sku|version|build)){_LINKING}"
)
# Letters that touch a number make it part of a code, unless they are one of these.
CODE_PREFIX = re.compile(r"(?<![a-z])(?!(?:[vq]|vx|wx|qq|wechat)$)[a-z]+[_/=]?$|[0-9]\.$")


def find_phones(batch: Batch) -> Iterator[Found]:
    position = 0
    while match := PHONE.search(batch.folded, position):
        before = batch.folded[max(match.start() - CUE_REACH, 0) : match.start()]
        value = _phone_number(match, before)
        if value:
            yield match.start(), match.end(), value
        # A refused match may have run into a real number that follows it.
        position = match.end() if value else match.start() + 1


def _phone_number(match: re.Match[str], before: str) -> str | None:
    shape = match.lastgroup or ""
    announced = CALL_CUE.search(before)
    if (shape == "local" and not announced) or is_other_figure(match[0]):
        return None
    groups = digit_groups(match[shape])
    digits = "".join(groups)
    if not announced:
        if SERIAL_CUE.search(before) or CODE_PREFIX.search(before):
            return None
        if shape in ("chinese", "national") and (len(digits) < 10 or _is_list(match, groups, before)):
            return None
    return {"trunkless": "0", "american": "+1", "international": "+"}.get(shape, "") + digits


def _is_list(match: re.Match[str], groups: list[str], before: str) -> bool:
    """Whether these are several small numbers, such as sizes or lottery balls, whose digits happen to add up."""
    if len(groups) == 1:
        return False
    if all(group.endswith("0") for group in groups):
        return True
    if min(map(len, groups)) >= 3:
        return False
    after = match.string[match.end() : match.end() + 4]
    if re.search(rf"[0-9]{GAP}$", before) or re.match(rf"{GAP}[0-9]", after):
        return True
    return max(map(len, groups)) > 1 and re.search("[,、;/+=%]", match[0]) is not None

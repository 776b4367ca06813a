"""Patterns for a number as people disguise it. Folding has already made full-width and circled digits plain."""

import re

# Each digit's other spellings. Letters count only inside a number.
NUMERALS = ("零〇", "一壹幺", "二贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")
_PLAIN = str.maketrans(
    {numeral: str(value) for value, numerals in enumerate(NUMERALS) for numeral in numerals}
    | {"o": "0", "l": "1", "i": "1"}
)

NOISE = r"(?:[^\w\0]|[_丶丨ぁ-ヿ])"
GAP = rf"{NOISE}{{0,3}}+"


def digit(values: str = "0123456789") -> str:
    """A character class of every spelling of these digits."""
    return f"[{values}{''.join(NUMERALS[int(value)] for value in values)}]"


DIGIT = digit()
NEXT_DIGIT = rf"(?:{GAP}{DIGIT}|{GAP}[ol](?![a-km-np-z]))"
# A Chinese numeral may follow a number written in figures, as the start of the next word: 13800138000一起.
NUMBER_END = rf"(?![0-9])(?!(?<![0-9]){DIGIT})"
NO_AMOUNT = r"(?![ ]?(?:[元块%]|美元|积分|(?:rmb|usd|yuan|dollars|km|kg|[kmg]b)\b))"
# Few counts have eight figures, so after that many these start a word: 人事部, 万经理.
NO_UNIT = rf"{NO_AMOUNT}(?:(?<=[0-9]{{8}})|(?![ ]?(?:[万亿个件次人年米吨步条]|公里|平方)))"


def number(shortest: int, longest: int) -> str:
    """A pattern for a whole number of so many digits. One written in one piece does not swallow its neighbour."""
    whole = rf"[0-9]{{{max(shortest, 7)},{longest}}}+(?![ol]{{1,3}}[0-9])"
    return rf"(?:{whole}|{DIGIT}{NEXT_DIGIT}{{{shortest - 1},{longest - 1}}}){NUMBER_END}"


def digit_groups(written: str) -> list[str]:
    """The plain digits between the gaps of a written number."""
    return re.findall("[0-9]+", written.translate(_PLAIN))


def plain_digits(written: str) -> str:
    return "".join(digit_groups(written))


_DATE_TIME_OR_AMOUNT = re.compile(
    r"""(?<![0-9])(?:
        (?:19|20)[0-9]{2}([-/.])[01]?[0-9]\1[0-3]?[0-9]
      | [0-3]?[0-9]([-/.])[0-3]?[0-9]\2(?:19|20)[0-9]{2}
      | [0-2]?[0-9]:[0-5][0-9]
    )(?![0-9])
    | ^[0-9]{1,3}(?:(?:,[0-9]{3})+(?:\.[0-9]+)?|(?:\.[0-9]{1,3}){3})$
    | ^[0-9]+\.[0-9]{1,2}(?:$|[-~\ /][0-9]+\.[0-9]{1,2}$)
    | ^20[0-3][0-9](?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])$
    | ^(?:19|20)[0-9]{2}[-~—/](?:19|20)[0-9]{2}$
    | ^[1-9][0-9]?0{4,}$
    | ^[0-9]+00[-~][1-9][0-9]*00$""",
    re.VERBOSE,
)


def is_other_figure(written: str) -> bool:
    """Whether the shape is that of a date, a time, an amount, a range of years or prices, or a version."""
    return _DATE_TIME_OR_AMOUNT.search(written) is not None

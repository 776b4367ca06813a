"""Greetings and thanks. Adverts open with them too, so samples alone would teach a model that 您好 is spam."""

from collections.abc import Sequence

PHRASES = frozenset(
    {
        *("你好", "您好", "你们好", "大家好", "早", "早安", "早上好", "上午好", "中午好", "下午好", "晚上好", "晚安"),
        *("在吗", "在么", "在不在", "有人吗", "在", "在的", "请问", "打扰了", "稍等", "请稍等", "再见", "拜拜"),
        *("好", "好的", "行", "可以", "是", "是的", "对", "嗯", "收到", "明白", "知道了", "没问题", "没关系"),
        *("谢谢", "谢谢你", "谢谢您", "多谢", "感谢", "非常感谢", "辛苦了", "不客气", "对不起", "抱歉", "不好意思"),
        *("欢迎", "恭喜", "祝好", "生日快乐", "节日快乐", "新年好", "新年快乐"),
        *("hi", "hello", "hey", "good morning", "good afternoon", "good evening", "good night", "bye", "goodbye"),
        *("ok", "okay", "yes", "no", "sure", "got it", "please", "sorry", "thanks", "thank you", "welcome"),
    }
)
MARKS = " \t\r\n,.!?~，。！？～…"
MAX_LENGTH = 16


def find_small_talk(texts: Sequence[str], phrases: frozenset[str]) -> list[int]:
    """The positions of the texts that are one of the phrases and nothing more."""
    return [position for position, text in enumerate(texts) if len(text) <= MAX_LENGTH and _phrase(text) in phrases]


def harmless_phrases(spam: Sequence[str]) -> list[str]:
    """Samples have the last word: in some scenes a bare "thanks" is spam."""
    return sorted(PHRASES - {_phrase(spam[position]) for position in find_small_talk(spam, PHRASES)})


def _phrase(text: str) -> str:
    return text.strip(MARKS).lower()

"""Plausibility for hits written in Latin letters, of which jieba's dictionary knows nothing."""

import re

from lexicon.engine.abbreviations import is_well_known
from lexicon.engine.folding import fold_text

# Short words that are everywhere in English, and words that happen to be pinyin syllables end to end.
ENGLISH = frozenset(
    """
    a about ache after age ale all am an and angle any are as at bake ban banana bang base be been bike bin bite but
    by cage cake can canada cane care case change china chinese come could dance dang dare data date day dice did die
    dime dine do down dude duke dune duo each era even ever every fade fake fame fan fate for from gang gate gene get
    go good got had hang has hate have he hen her here him his how huge i if in into is it its just lake lane late lie
    like lime line linen lure machine made mailing make male mama man manage many mate may me media men menu mice mile
    mine mini more most much must mute my name new nice nike nine no none nor not now nude of off oh ok old on once
    one only or other our out over own pace page pale pan panda papa pen pending pie pile pin pine ping pipe pure put
    race ran rang range rate rice ride ripe rude rule run running said sale same sang saw say sea see sending sense
    shade shake shame shape share she shine shoe should side since so some such sure take tale tan tea ten than that
    the their them then there these they this those tie tile tire to too tube tune two up us use very wage waiting
    wake wan was way we well were what when where which who why will with woman women would yes yet yoga you young
    your
    """.split()  # noqa: SIM905 - a list would take a page
)
LETTER_PAIRS = frozenset(
    """
    ai am an at bb by cc cd cm dc dj do dv gb go hd he hp hr kg km lg me ml mm mp my nb no ns of oh ok on or os pc pk
    ps qq so sm tb tf to tv we xl xp xx xy yy
    """.split()  # noqa: SIM905 - as above
)
# English doubles these letters, so one extra makes another word: "good" is not "god".
OFTEN_DOUBLED = frozenset("bcdefglmnoprstz")
LONG_WORD = 6
HAN_NEARBY = 12

HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
LETTERS = re.compile("[a-z]+")
SURELY_PINYIN = re.compile(r"zh|qi|\bx[iu]|[iu]ang|iong|iao|uo|uai")
WITHIN_WORD = re.compile("[a-z0-9]{2}")
SENTENCE_BREAK = re.compile(r"[.,;:!?]\s|[,;。]|\w['’]\w")
LONE_LETTER_BEFORE = re.compile(r"(?:^|\W)(?:[b-hj-z]|[a-z]\W[ai])\W$")
LONE_LETTER_AFTER = re.compile(r"\W(?:[b-hj-z]|[ai]\W[a-z])(?:\W|$)")
MODEL_NUMBER = re.compile(r"-?\d{1,4}(?!\d)")
CYRILLIC_OR_GREEK = re.compile("[\u0370-\u052f]")


def is_innocent(word: str, kind: str, text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is more likely ordinary writing than a disguise of the folded `word`."""
    if HAN.search(word):
        return _pinyin_is_innocent(word, kind, text, start, end)
    written = fold_text(text[start:end])
    before, after = text[max(start - 5, 0) : start].lower(), text[end : end + 5].lower()
    if kind == "confusable" and not LETTERS.search(written) and CYRILLIC_OR_GREEK.search(before + after):
        return True
    return _gaps_are_innocent(word, written, before, after) or _swaps_are_innocent(word, kind, written)


def is_innocent_abbreviation(initials: str, text: str, start: int, end: int) -> bool:
    """Whether initials are more likely a model's name, as in "SB70", or belong to another language."""
    if text[start - 1 : start].isdigit() or MODEL_NUMBER.match(text, end):
        return True
    return not is_well_known(initials) and not _is_among_han(text, start, end)


def join_words(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join the spans that a Chinese segmentation makes of one Latin word or number."""
    joined = spans[:1]
    for start, end in spans[1:]:
        if WITHIN_WORD.fullmatch(fold_text(text[start - 1 : start + 1])):
            start, _ = joined.pop()
        joined.append((start, end))
    return joined


def _is_among_han(text: str, start: int, end: int) -> bool:
    return bool(HAN.search(text, max(start - HAN_NEARBY, 0), end + HAN_NEARBY))


def _pinyin_is_innocent(word: str, kind: str, text: str, start: int, end: int) -> bool:
    written = text[start:end].lower()
    tokens = set(LETTERS.findall(written))
    if not written.isascii():
        return kind == "initials" and not tokens.isdisjoint(LETTER_PAIRS)
    if tokens <= ENGLISH:
        return True
    # Far from any Chinese, two syllables are too often a name or an English word.
    stands_alone = len(text) - len(written) <= 3
    return len(word) <= 2 and not (stands_alone or SURELY_PINYIN.search(written) or _is_among_han(text, start, end))


def _gaps_are_innocent(word: str, written: str, before: str, after: str) -> bool:
    if word.isdigit():
        return len(word) <= 2 or (len(word) < LONG_WORD and len(written) != len(word))
    if len(word) <= 2 and word.isalnum() and not written.isalnum():
        return written[1:-1] != "*"
    pieces = [piece for piece in re.split(r"[^\w@$]+|_", written) if piece]
    if len(pieces) >= 3 and all(len(piece) == 1 for piece in pieces):  # spelled out, letter by letter
        return bool(LONE_LETTER_BEFORE.search(before) or LONE_LETTER_AFTER.match(after))
    if len(SENTENCE_BREAK.findall(written)) > len(SENTENCE_BREAK.findall(word)):
        return True
    strangers = set(written.split()) - set(re.split(r"\W", word))
    has_more_spaces = written.count(" ") > len(re.findall(r"\W", word))
    return has_more_spaces and (len(word) <= 3 or not ENGLISH.isdisjoint(strangers))


def _swaps_are_innocent(word: str, kind: str, written: str) -> bool:
    if kind == "leet":
        letters = sum(map(str.isalpha, written))
        is_blanked_at_edge = "*" in (written[0], written[-1]) or written[-1] == "!" or written[0] in "(#"
        is_another_word = written.isalpha() and len(word) < LONG_WORD and not re.search("v|ph", written)
        is_a_quantity = re.fullmatch(r"\d\d+[a-z]{1,2}|\d+", written)
        is_rubble = not letters or (len(written) > len(word) and 2 * letters < len(word))
        return bool(len(word) <= 2 or is_rubble or is_blanked_at_edge or is_another_word or is_a_quantity)
    if kind == "stutter" and len(written) == len(word) + 1:
        extra = next((letter for letter, listed in zip(written, word, strict=False) if letter != listed), written[-1])
        return extra.isdigit() or len(word) <= 2 or (extra in OFTEN_DOUBLED and len(word) < LONG_WORD)
    return False

"""Plausibility for hits written in Latin letters, of which jieba's dictionary knows nothing."""

import re

from lexicon.engine.abbreviations import is_well_known
from lexicon.engine.folding import fold_text

# Short words that are everywhere in English, and words that happen to be pinyin syllables end to end.
ENGLISH = frozenset(
    """
    a about ache after age ale all am an and angle anna any are as at bake balance ban banana bang base be been bike
    bin binge bite but buying by cache cage cake can canada cane care case chance change chase cheque chile china
    chinese cinema come could cuba cure cute dame dance dang dare data date dating day dean debate decade decide
    delete demo dense desire dice did die dime dine dining do down dude duke dune duo each era even ever every fade
    fake fame fan fare fate fence for from fuse future game gaming gang gate gaze gene genre get go good got guide had
    hang has hate have he hen hence her here him his house how huge human i if in into is it its june just kenya lake
    lame lane late lean leisure lie like lime line linen lisa loan luna lure machine made mailing make male mama man
    manage manga many mate mature may maze me mean media median men menu meta mice mike mile mine mini mining minute
    mobile mode module more most mouse much muse must mute my name naming nature new nice niche nike nina nine no none
    nor not now nude of off oh ok old on once one only or other our out over own pace page pale pan panda pane papa
    paying pen pending pie pile pin pine ping pipe puma pure put race ran rang range rate reduce refuse relate remake
    rename repo resume retire rice ride riding ripe route routine rude rule run running sage said sake sale same sang
    saw say saying sea sedan see semi senate sending sense shade shake shame shape share she shine shoe should side
    silence since site size so some such suite sure sushi take taken tale tan taxi tea ten than that the their them
    then there these they this those tide tie tile time timing tina tire titan to too tube tuna tune tuning two up us
    use very wade wage waiting wake wan was way we well were what when where which who why will with woman women would
    yale yes yet yoga you young your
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
SIGN_THEN_WORD = re.compile(r"\W+ \w\w")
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
    if not written.isascii():
        return kind == "initials" and not LETTER_PAIRS.isdisjoint(LETTERS.findall(written))
    if ENGLISH.issuperset(LETTERS.findall(written)):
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
    if word[0].isalpha() and SIGN_THEN_WORD.match(written):  # "$ cat" is not "scat"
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
    if kind == "stutter" and len(set(word)) == 1:  # "xxxxxx" blanks something out, and is not "xxx"
        return True
    if kind == "stutter" and len(written) == len(word) + 1:
        extra = next((letter for letter, listed in zip(written, word, strict=False) if letter != listed), written[-1])
        return extra.isdigit() or len(word) <= 2 or (extra in OFTEN_DOUBLED and len(word) < LONG_WORD)
    return False

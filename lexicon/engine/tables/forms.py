"""The canonical form of every character."""

import re
import unicodedata

import numpy as np
import opencc

from lexicon.engine.folding import CODE_POINTS, decode

# Planes 4 to 13 are unassigned, and 15 and 16 are private.
ASSIGNED = (*range(0x20000), *range(0x2F800, 0x2FA20))
HAN_BLOCKS = ((0x3400, 0xA000), (0x20000, 0x2F800), (0x30000, 0x323B0))

# Accents, variation selectors, tags, skin tones and blank fillers. Marks that spell other scripts' words are kept.
INVISIBLE_BLOCKS = (
    (0x0300, 0x0370),
    (0x0483, 0x048A),
    (0x115F, 0x1161),
    (0x17B4, 0x17B6),
    (0x180B, 0x1810),
    (0x1AB0, 0x1B00),
    (0x1DC0, 0x1E00),
    (0x20D0, 0x2100),
    (0x3164, 0x3165),
    (0xFE00, 0xFE10),
    (0xFE20, 0xFE30),
    (0xFFA0, 0xFFA1),
    (0x1F3FB, 0x1F400),
    (0xE0000, 0xE1000),
)

# Styled letters that have no decomposition: 🅐, 🅰, ᴀ, ø.
STYLED_LETTER = re.compile(
    r"LATIN (?:(?:SMALL|CAPITAL) LETTER|LETTER SMALL CAPITAL) (?:DOTLESS )?([A-Z])(?: WITH .*)?$"
)


def build() -> dict[str, np.ndarray]:
    fold = np.arange(CODE_POINTS, dtype=np.uint32)
    ligatures = {}
    for point in ASSIGNED:
        form = _plain_form(chr(point))
        if len(form) <= 1:
            fold[point] = ord(form or "\0")
        elif form.isascii() and form.isalnum() and unicodedata.category(chr(point))[0] in "LN":
            ligatures[point] = form
    for start, stop in INVISIBLE_BLOCKS:
        fold[start:stop] = 0
    _simplify(fold)
    # Some forms take several steps: a Kangxi radical is a traditional character, which has a simplified one.
    for _ in range(2):
        fold = fold[fold]
    return {
        "fold": fold,
        "ligatures": np.array(list(ligatures), np.uint32),
        "spelled_out": np.array(list(ligatures.values())),
    }


def _plain_form(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cn", "Co", "Cs"):
        return character
    if category == "Zs":
        return " "
    if category == "Cf" or (category == "Cc" and not character.isspace()):
        return ""
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    if styled := STYLED_LETTER.search(unicodedata.name(character, "")):
        return styled[1].lower()
    form = unicodedata.normalize("NFKC", character).casefold()
    if len(form) > 2 and form[0] == "(":
        form = form[1:-1]
    unaccented = "".join(part for part in unicodedata.normalize("NFD", form) if not "\u0300" <= part < "\u0370")
    if unaccented.isspace():  # a spacing accent, such as ´
        return character
    return unicodedata.normalize("NFC", unaccented)


def _simplify(fold: np.ndarray) -> None:
    han = np.concatenate([np.arange(start, stop) for start, stop in HAN_BLOCKS])
    # One character a line, so that no phrase rule applies.
    simplified = opencc.OpenCC("t2s").convert("\n".join(decode(han))).split("\n")
    fold[han] = [ord(character) for character in simplified]

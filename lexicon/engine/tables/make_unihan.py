"""Writes unihan.txt from the Unicode Character Database, as Debian's unicode-data package lays it out.

python -m lexicon.engine.tables.make_unihan /usr/share/unicode
"""

import bz2
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

NOTICE = """\
# Made by make_unihan.py from the Unihan database and EquivalentUnifiedIdeograph.txt. Do not edit.
# Copyright © 1991-2022 Unicode, Inc. Distributed under the terms in UNICODE-LICENSE.txt, beside this file.
# A line is a relation, a tab, and the characters that it holds between.
"""
VARIANT_FIELDS = ("kSemanticVariant", "kZVariant", "kSpoofingVariant")

Fields = dict[str, dict[str, str]]  # field name -> character -> value


def main(folder: Path) -> None:
    fields = read_fields(folder)
    relations = {
        "variant": [*variants(fields), *radical_forms(folder)],
        "series": phonetic_series(fields),
        "alike": alike_pairs(fields),
    }
    lines = [f"{name}\t{group}" for name, groups in relations.items() for group in sorted(set(groups))]
    by_strokes = grouped((strokes(fields, character), character) for character in fields["kCangjie"])
    lines += [f"{count}\t{group}" for count, group in sorted(by_strokes.items())]
    Path(__file__).with_name("unihan.txt").write_text(NOTICE + "\n".join(lines) + "\n", encoding="utf-8")


def read_fields(folder: Path) -> Fields:
    fields: Fields = defaultdict(dict)
    for name in ("DictionaryLikeData", "IRGSources", "Variants"):
        with bz2.open(folder / f"Unihan_{name}.txt.bz2", "rt", encoding="utf-8") as lines:
            for point, field, value in (line.rstrip().split("\t") for line in lines if line.startswith("U+")):
                fields[field][chr(int(point[2:], 16))] = value
    return fields


def variants(fields: Fields) -> Iterator[str]:
    for field in VARIANT_FIELDS:
        for character, value in fields[field].items():
            for point in re.findall(r"U\+(\w+)", value):
                yield "".join(sorted(character + chr(int(point, 16))))


def radical_forms(folder: Path) -> Iterator[str]:
    text = (folder / "EquivalentUnifiedIdeograph.txt").read_text(encoding="utf-8")
    for first, last, ideograph in re.findall(r"^(\w+)(?:\.\.(\w+))? *; (\w+)", text, re.MULTILINE):
        for point in range(int(first, 16), int(last or first, 16) + 1):
            yield chr(point) + chr(int(ideograph, 16))


def phonetic_series(fields: Fields) -> Iterable[str]:
    members = ((n, character) for character, value in fields["kPhonetic"].items() for n in re.findall(r"\d+", value))
    return [group for group in grouped(members).values() if len(group) > 1]


def alike_pairs(fields: Fields) -> Iterator[str]:
    """Characters with the same four corners, nearly as many strokes, and Cangjie codes at most one key apart."""
    cangjie = fields["kCangjie"]
    corners = ((code[:4], character) for character, code in fields["kFourCornerCode"].items() if character in cangjie)
    for group in grouped(corners).values():
        for one, other in combinations(group, 2):
            close = abs(strokes(fields, one) - strokes(fields, other)) <= 2 + strokes(fields, one) // 12 * 2
            if (
                close
                and min(len(cangjie[one]), len(cangjie[other])) > 3
                and one_key_apart(cangjie[one], cangjie[other])
            ):
                yield one + other


def one_key_apart(one: str, other: str) -> bool:
    return len(one) == len(other) and sum(a != b for a, b in zip(one, other, strict=True)) <= 1


def strokes(fields: Fields, character: str) -> int:
    return int(fields["kTotalStrokes"][character].split()[0])


def grouped(members: Iterable[tuple[object, str]]) -> dict:
    groups: dict = defaultdict(str)
    for key, character in members:
        groups[key] += character
    return groups


if __name__ == "__main__":
    main(Path(sys.argv[1]))

import numpy as np
import pytest

from lexicon.engine.folding import code_points, fold_table, fold_text, syllable_names, syllable_table


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＣaSİno", "casino"),
        ("電子菸", "电子烟"),
        ("⾹㈠", "香一"),
        ("❶⑥１1️⃣⑩", "161110"),
        ("víàgrä ø 🅐ᴀ𝐚", "viagra o aaa"),
        ("ﬁß", "fiss"),
        (" a\u200b\0 \n b ", "a b"),
        ("六が한", "六が한"),
        ("\ud800", "\ud800"),
        ("", ""),
    ],
)
def test_fold_text(text, folded):
    assert fold_text(text) == folded


def test_folding_twice_changes_nothing():
    assert np.array_equal(fold_table()[fold_table()], fold_table())


def test_syllable_is_the_commonest_reading_without_its_tone():
    assert [syllable_names()[syllable_table()[ord(character)]] for character in "香行绿a"] == [
        "xiang",
        "xing",
        "lv",
        "",
    ]


def test_code_points_keep_lone_surrogates_apart():
    points, bounds = code_points(["a\ud83d", "", "\ude00😀"])
    assert points.tolist() == [0x61, 0xD83D, 0xDE00, 0x1F600]
    assert bounds.tolist() == [0, 2, 2, 4]

import csv
import datetime
import gzip
import io
import random
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicon.engine.files import InputError
from lexicon.engine.files.word_lists import MAX_FILE_BYTES, WordRow, read_words, write_words
from tests.lexicon.engine.files.workbooks import workbook

ROWS = [WordRow("代开发票", "广告", "block"), WordRow("free money", "fraud", "review")]
TABLE = "word,category,action\n代开发票,广告,block\nfree money,fraud,review\n"


def read(name, content):
    return read_words(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def words(name, content):
    return [row.word for row in read(name, content)]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        *(TABLE.encode(encoding) for encoding in ("gbk", "utf-8-sig", "utf-16", "utf-16-le")),
        gzip.compress(TABLE.encode()),
        *(TABLE.replace(",", delimiter) for delimiter in (";", "\t", " , ", "|", "，")),
        *(TABLE.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n,,\n")),
        f"Blocked words,,\nVersion,1\n\n{TABLE}",
        f"```csv\n{TABLE}```\n",
        "序号,处理方式,敏感词（必填）,分类\n1,拦截,代开发票,广告\n2,人工审核,free money,fraud",
        "Word,CATEGORY,Action\n代开发票,广告,BLOCK\n\ufeffWord,CATEGORY,Action\nfree money,fraud,Review",
        TABLE.partition("\n")[2],
        workbook(Readme=[["Fill in the next sheet"]], Words=[["词表"], [], *csv.reader(TABLE.splitlines())]),
        '{"word": "代开发票", "category": "广告", "action": "block", "id": 1}\n\n'
        '{"Word": "free money", "Category": "fraud", "action": "review", "note": null}',
        '```json\n{"word": "代开发票", "category": "广告", "action": "block"}\n'
        '{"word": "free money", "category": "fraud", "action": "review"}\n```\n',
    ],
)
@pytest.mark.parametrize("name", ["words.csv", "words.txt"])
def test_a_table_reads_the_same_however_it_was_saved(name, content):
    assert read(name, content) == ROWS


@pytest.mark.parametrize(
    ("word", "encoding"),
    [*((word, "gbk") for word in ("发票", "赌博", "微信", "六合彩", "联通")), ("代開發票", "big5"), ("café", "cp1252")],
)
def test_a_file_of_one_word_decodes(word, encoding):
    assert words("words.txt", f"{word}\r\n".encode(encoding)) == [word]


def test_the_encoding_is_found_after_a_long_ascii_start():
    assert words("words.txt", ("spam\n" * 30_000 + "代开发票\n").encode("gbk"))[-1] == "代开发票"


def test_a_first_character_cut_by_the_end_of_a_chunk_decodes():
    assert words("words.txt", "abc\n" * (2**14 - 1) + "abc发票")[-1] == "abc发票"


def test_words_split_on_separators_and_phrases_stay_whole():
    text = "# gambling\n赌博、博彩，六合彩\n free money | easy cash,#tag\n\n"
    assert words("words.txt", text) == ["赌博", "博彩", "六合彩", "free money", "easy cash", "#tag"]
    assert words("words.csv", 'word,action\n"win, now",block\n赌博、博彩,mask') == ["win, now", "赌博", "博彩"]


def test_numbering_is_no_part_of_a_word():
    assert words("words.txt", "1. 赌球\n2、赌马\n（3）free money\n") == ["赌球", "赌马", "free money"]
    assert words("words.txt", "1.76传奇\n2.5折\n") == ["1.76传奇", "2.5折"]


def test_chinese_words_parted_by_spaces_are_not_taken_for_one():
    with pytest.raises(InputError, match=r"line 2: .*one phrase or several words"):
        read("words.txt", "\n赌球 赌马\u3000博彩\n")
    assert words("words.txt", "赌球\n出售 枪支\nfree money") == ["赌球", "出售 枪支", "free money"]


def test_a_word_that_looks_like_a_header_is_kept():
    assert words("words.txt", "敏感词\nword\n赌博") == ["敏感词", "word", "赌博"]
    assert words("words.csv", "敏感词,测试,block\n赌博,赌,mask") == ["敏感词", "赌博"]
    assert words("words.csv", "敏感词,赌博,博彩") == ["敏感词", "赌博", "博彩"]
    assert words("words.csv", "敏感词\n赌博") == ["赌博"]


def test_fields_are_parsed_and_blank_ones_say_nothing():
    [full, blank] = read("w.csv", "word,requires,unless,exact,enabled\n中华,烟、条,—,是,FALSE\n香烟,,,,\n")
    assert full == WordRow("中华", requires=("烟", "条"), unless=(), exact=True, enabled=False)
    assert (blank, blank.where) == (WordRow("香烟"), "w.csv, line 3")


def test_every_sheet_is_read_and_numbers_are_as_typed():
    assert words("w.xlsx", workbook(Adult=[[69], [3.5]], Gambling=[["赌博"]])) == ["69", "3.5", "赌博"]


def far_cell():
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "word")
        sheet.write("XFD1048576", "stray")
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.csv", 'word,action,note\na,block,"two\nlines"\nb,blok,', "w.csv, line 4: action is 'blok'"),
        ("w.csv", "word,action\n,block", "line 2: the word is missing"),
        ("w.csv", "违规词,分类\n赌博,gambling", "line 1: the header has no 'word' column"),
        ("w.xlsx", workbook(A=[["name", "category", "action"], ["a", "b", "block"]]), "no 'word' column"),
        ("w.csv", "word,action\na,block,extra", "line 2: more cells"),
        ("w.csv", 'word,action\n"a,block\nb,block', "line 2: .* quotes"),
        ("w.csv", "word,action,action\na,block,mask", "two columns"),
        ("w.csv", "赌博,gambling\n发票,adverts", "line 1: cannot tell whether 'gambling'"),
        ("w.csv", "赌博\n敏感词\n博彩", "line 2: '敏感词' may be a header"),
        ("w.txt", "赌博\t17\n发票\t4", "cannot tell"),
        ("w.txt", "赌博,赌\n博彩,赌\n彩票", "cannot tell"),
        ("w.txt", "hat,mask\ncap\nscarf", "cannot tell"),
        ("w.jsonl", '{"word": "a"}\n{"word": "\\ud800"}', "line 2: .* half of a character"),
        ("w.txt", "发票\n".encode() * 5000 + b"\xff\n", "line 5001: not text in utf-8"),
        ("w.txt", random.Random(0).randbytes(2000), "not text"),
        ("w.gz", gzip.compress(b"word\n" * 99)[:-9], "damaged"),
        ("w.gz", gzip.compress(bytes(MAX_FILE_BYTES + 1), 1), "larger than"),
        ("w.txt", "a\n" * 1_000_001, "1,000,000 lines"),
        ("w.txt", "发票\n赌博\n".encode("gbk") + b"\xb7\n", "line 3: not text in gb18030"),
        ("w.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "save it as xlsx"),
        ("w.xlsx", workbook(A=[["a"], [datetime.date(2020, 6, 4)]]), "line 2: .* format it as text"),
        ("w.xlsx", workbook(A=[["word"], ["a"]], B=[["b"]]), "sheet B: other sheets have"),
        ("w.xlsx", far_cell(), "stray"),
    ],
)
def test_bad_and_ambiguous_files_are_refused_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_exported_cells_are_never_formulas():
    rows = [WordRow(word, note=word) for word in ("+V", "=1+1", "@all", "-x", "007")]
    exported = write_words(rows, "csv")
    assert exported.startswith(b"\xef\xbb\xbf")
    for row, cells in zip(rows, csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))), strict=True):
        assert cells["word"] == cells["note"] == f"'{row.word}"
    with zipfile.ZipFile(io.BytesIO(write_words(rows, "xlsx"))) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


PIECES = [*"ab发票 ,，、|;\\'\"=+-@#{}`0\t\n", "word", "block", "_x0041_", "<r>", "</r>", "😀"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join).map(str.strip).filter(bool)
WORDS = TEXTS.filter(lambda text: "\n" not in text)
LISTS = st.none() | st.lists(WORDS | st.just("—"), max_size=3).map(tuple)
WORD_ROWS = st.builds(
    WordRow,
    WORDS,
    category=st.none() | WORDS,
    action=st.sampled_from([None, "observe", "mask", "review", "block"]),
    requires=LISTS,
    scenes=LISTS,
    exact=st.none() | st.booleans(),
    note=st.none() | st.just("") | TEXTS,
)


@pytest.mark.parametrize("format", ["txt", "csv", "xlsx"])
@settings(derandomize=True, deadline=None, max_examples=100)
@given(rows=st.lists(WORD_ROWS, max_size=4))
def test_an_export_reads_back_the_same(format, rows):
    expected = [WordRow(row.word) for row in rows] if format == "txt" else rows
    assert read(f"words.{format}", write_words(rows, format)) == expected


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_damage_raises_only_input_errors(format):
    dice, intact = random.Random(1), write_words(ROWS, format)
    survivors = 0
    for _ in range(200):
        damaged = bytearray(intact)
        damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        with suppress(InputError):
            survivors += bool(read(f"words.{format}", bytes(damaged)))
    assert 0 < survivors < 200

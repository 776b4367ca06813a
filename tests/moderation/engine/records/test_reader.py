import bz2
import gzip
import io
import json
import lzma
import os
import random
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from lexicon.engine.files import InputError
from moderation.engine.limits import MAX_MAIL_PARTS, MAX_TEXT_LENGTH
from moderation.engine.records import read_records, total_bytes
from tests.lexicon.engine.files.workbooks import workbook

SAMPLES = [("低价香烟批发", "spam"), ("See you at 5", "ham")]
CSV = "text,label\n低价香烟批发,spam\nSee you at 5,ham\n"
JSON_LINES = "".join(json.dumps({"text": text, "label": label, "type": 1}) + "\n" for text, label in SAMPLES)


def mail(subject, body="Hello"):
    return f"From: a@example.com\nSubject: {subject}\n\n{body}\n".encode()


def tar(files):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return output.getvalue()


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_file(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records([str(tmp_path / name)], **options))

    return read_file


@pytest.fixture
def pipe(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as writer:
        monkeypatch.setattr("sys.stdin", stdin)
        yield writer


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES),
        ("a", JSON_LINES.replace('"spam"', "true").replace('"ham"', "0")),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())),
        ("a.csv.bz2", bz2.compress(CSV.encode("gbk"))),
        ("a.csv", "样本\n\n序号;标签;短信内容\n1;垃圾;低价香烟批发\n;;\n2;正常;See you at 5"),
        ("a.csv", "Category,Message\nSpam,低价香烟批发\nHAM,See you at 5"),
        ("a.csv", CSV.partition("\n")[2]),
        ("a.txt", CSV.replace(",", "\t").encode("utf-16")),
        ("a.txt", "1\t低价香烟批发\n0\tSee you at 5"),
        ("a.txt", "低价香烟批发\tspam\nSee you at 5\tham"),
        ("a.tsv", "spam\t低价香烟批发\r\nham\tSee you at 5\r\n"),
        ("a.xlsx", workbook(A=[["Text", "Label"], ["低价香烟批发", 1], ["See you at 5", False]])),
        ("a.tar.xz", lzma.compress(tar({"README": b"About", "../a.csv": CSV.encode(), "._a.csv": b"\0\5"}))),
        ("a.zip", zipped({"b.xlsx": workbook(A=SAMPLES), "__MACOSX/b": b"\0\5"})),
        ("a.tgz", gzip.compress(tar({"b.zip": zipped({"c.jsonl": JSON_LINES})}))),
    ],
)
def test_samples_read_the_same_in_every_format(read, tmp_path, name, content):
    steps = []
    records = read(name, content, need_label=True, on_bytes=steps.append)
    assert [(record.text, record.label) for record in records] == SAMPLES
    assert sum(steps) == total_bytes([str(tmp_path)]) == (tmp_path / name).stat().st_size


def test_odd_texts_are_kept_exactly(read):
    texts = ["", " a ", "a\0b", "\ud800", "a\u2028b\x85c\fd"]
    lines = [json.dumps({"text": text}, ensure_ascii=text == "\ud800") for text in texts]
    assert [record.text for record in read("a.jsonl", "\n".join(lines))] == texts


@pytest.mark.parametrize(
    "lines",
    [["text", "a, b\u2028c\x85d\fe"], ["Subject: hi", "there"], ["a\0b", "你好\0"], ["{oops"], ["a\0b"], ["\1发票\2"]],
)
def test_each_line_of_a_text_file_is_a_text(read, lines):
    assert [record.text for record in read("a.txt", "\n".join(lines) + "\n")] == lines


def test_tsv_quotes_count_only_around_a_whole_cell(read):
    records = read("a.tsv", 'ham\t"Hi" he said\nham\t"open\nspam\tshut"\nham\t"two\n""lines"""\nham\tlast')
    assert [record.text for record in records] == ['"Hi" he said', '"open', 'shut"', 'two\n"lines"', "last"]
    assert records[-1].where.endswith("a.tsv, line 6")


def test_the_label_option_fills_gaps_and_scanning_ignores_strange_labels(read):
    records = read("a.csv", "text,label,category\na,,fraud\nb,spam,", label="spam")
    assert [(record.label, record.category) for record in records] == [("spam", "fraud"), ("spam", "")]
    assert read("a.csv", "text,label\na,neutral")[0].label is None


def nested(layers):
    return gzip.compress(nested(layers - 1)) if layers else b"hello"


TWO_MAILS = tar({"1.eml": mail("one"), "2.eml": mail("two")})


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", CSV, {"label": "spam"}, "a.csv, line 3: labelled ham, which disagrees with --label spam"),
        ("a.txt", "\nhello", {"need_label": True}, "line 2: no label.* --label"),
        ("a.eml", mail("hi"), {"need_label": True}, "a.eml: no label"),
        ("a.csv", "text,label\na,maybe", {"need_label": True}, "line 2: the label is 'maybe'"),
        ("a.csv", "hello,there", {}, "which column"),
        ("a.csv", "label,text\nham,hello, there", {}, "line 2: more cells"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', {}, "line 2: not valid JSON"),
        ("a.jsonl", '{"text": null}', {}, "expected text"),
        ("a.jsonl", '["a"]', {}, "expected an object"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, {}, "too deep"),
        ("a.txt", "a" * (MAX_TEXT_LENGTH + 1), {}, "longer than 100,000"),
        ("a.txt", "a" * 5_000_000, {}, "line is longer"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(999), {}, "not text"),
        ("a.gz", gzip.compress(CSV.encode())[:-12], {}, "cut short"),
        ("a.tar", TWO_MAILS[:1100], {}, "cut short"),
        ("a.tar", TWO_MAILS[:1540], {}, "2.eml: .*cut short"),
        ("a.tar", TWO_MAILS.replace(b"2.eml", b"3.eml"), {}, "damaged"),
        ("a.zip", zipped({"a.csv": CSV})[:-30], {}, "damaged"),
        ("a.gz", nested(6), {}, "layers deep"),
        ("a.zip", zipped({"a.eml": bytes(40 * 2**20)}), {}, "times its size"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read(name, content, **options)


def test_a_bomb_is_refused_before_its_first_record(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a\n" * 20_000_000))
    with pytest.raises(InputError, match="times its size"):
        next(read_records([str(tmp_path / "a.gz")]))


def test_a_missing_path_fails_before_any_record(tmp_path):
    (tmp_path / "a.txt").write_text("hello")
    paths = [str(tmp_path / "a.txt"), str(tmp_path / "b.txt")]
    with pytest.raises(InputError, match=r"b\.txt: No such file"):
        next(read_records(paths))
    with pytest.raises(InputError, match=r"b\.txt"):
        total_bytes(paths)
    assert total_bytes(["-"]) is None


@pytest.mark.parametrize("packed", [False, True])
def test_a_maildir_gives_its_mail_alone(tmp_path, read, packed):
    files = {
        "box/.Junk/cur/1700000003.M1.host:2,": mail("junk"),
        "box/cur/1700000002.M1.host:2,S": b"broken\n\nheaders",
        "box/dovecot.index": b"\0\1",
        "box/new/1700000001.M1.host": mail("new"),
        "box/tmp/1700000004.M1.host": mail("unfinished"),
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (tmp_path / "box/loop").symlink_to(tmp_path / "box")
    records = read("box.tar", tar(files)) if packed else read_records([str(tmp_path / "box")])
    assert [record.mail.subject for record in records] == ["junk", "", "new"]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_an_mbox_splits_only_between_mails(read, newline):
    dice = random.Random(0)
    bodies = ["x" * dice.randrange(3000) + "\n\nFrom here on\nwe go\n>From afar" for _ in range(300)]
    start = b"From a@example.com Sat Jan  2 10:00:00 2021\n"
    mbox = b"\n".join(start + mail(number, body) for number, body in enumerate(bodies)).replace(b"\n", newline)
    records = read("inbox", mbox)
    assert [record.mail.body for record in records] == [body.replace(">", "").strip() for body in bodies]
    assert records[1].where.endswith("inbox, mail 2")


def test_mail_past_a_limit_is_a_record_with_a_problem(read):
    [record] = read("a.eml", b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * MAX_MAIL_PARTS)
    assert record.mail is None
    assert "parts" in record.problem


@pytest.mark.parametrize("line", ["{}\n", '{{"text": "{}"}}\n', "spam\t{}\n"])
def test_lines_flow_through_a_pipe_as_they_come(pipe, line):
    records = read_records(["-"])
    with ThreadPoolExecutor() as pool, pipe:
        for text in ("hello", "你好"):
            pipe.write(line.format(text).encode())
            assert pool.submit(next, records).result(timeout=10).text == text


def test_a_pipe_takes_one_mail(pipe):
    with pipe:
        pipe.write(mail("piped"))
    assert [record.mail.subject for record in read_records(["-"])] == ["piped"]


@pytest.mark.parametrize("intact", [TWO_MAILS[:2600], gzip.compress(TWO_MAILS), zipped({"a.csv": CSV})], ids=len)
def test_damage_raises_only_input_errors(read, intact):
    dice, survivors = random.Random(2), 0
    for _ in range(300):
        damaged = bytearray(intact)
        damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        with suppress(InputError):
            survivors += bool(read("a", bytes(damaged)))
    assert 0 < survivors < 300


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_a_zip_of_any_method_is_read_whole_or_refused(tmp_path, method):
    path = tmp_path / "samples.zip"
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("a.csv", CSV)
    assert [(record.text, record.label) for record in read_records([str(path)])] == SAMPLES
    whole = path.read_bytes()
    path.write_bytes(whole[:38] + b"\xff" * 12 + whole[50:])
    with pytest.raises(InputError, match=r"samples\.zip"):
        list(read_records([str(path)]))

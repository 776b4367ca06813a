"""Charsets, transfer encodings and encoded headers, read as leniently as mail clients read them."""

import binascii
import re
from encodings.aliases import aliases
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from urllib.parse import unquote_to_bytes

from lexicon.engine.files.text import detect_encoding

# Senders name a small charset and write in its superset.
_SUPERSETS = {
    "gb18030": "gb2312 gbk gb_2312_80 gb_2312 csgb2312 x_gbk cn_gb euc_cn",
    "big5hkscs": "big5 x_big5 x_x_big5 cn_big5 big_5 chinesebig5",
    "cp1252": "latin_1",
    "cp949": "euc_kr ks_c_5601_1987",
    "cp932": "shift_jis x_sjis windows_31j",
    "cp874": "tis_620 windows_874",
    "iso8859_8": "iso_8859_8_i",
}
_CODECS = {name: name for name in aliases.values() if not name.endswith("_codec") and name not in ("rot_13", "mbcs")}
_CODECS |= {name: name for name in ("koi8_u", "cp874", "cp1252")}
_CODECS |= {name: superset for superset, names in _SUPERSETS.items() for name in names.split()}
del _CODECS["ascii"]  # says nothing about the 8-bit bytes that follow all the same

_ENCODED_WORD = re.compile(rb"=\?([^?\s]{1,60})\?([BbQq])\?([^?]*+)\?=")
_PARAMETER = re.compile(rb"""[;\s]([\w-]{1,40})(?:\*(\d{1,3}))?(\*)?\s*=\s*(?:"((?:[^"\\]|\\.)*+)"?|([^;]*+))""", re.S)
_QUOTED_PAIR = re.compile(rb'\\([\\"])')
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))
_MAX_BASE64_RUNS = 100_000
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++\r?\n")
_MAX_PADDED_BREAKS = 100_000
_UUENCODED_LINE = re.compile(rb"^[!-M]([ -`]++)\r?$", re.MULTILINE)
_UUENCODE_TO_BASE64 = bytes.maketrans(bytes(range(32, 97)), f"{ascii_uppercase}{ascii_lowercase}{digits}+/A".encode())
_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff]")  # Big5 read as GBK falls in the private use area
_NOT_WESTERN = re.compile(rb"[\xb0-\xf7][\x80-\xfe](?:[\x80-\xfe]{2}|(?<=[\xc2\xc3][\x80-\xbf])|(?<=\xe2\x80))")
_UTF8_CHINESE = re.compile(rb"(?:[\0-\x7f]*+(?:[\xc2\xc3]|[\xe2-\xef][\x80-\xbf])[\x80-\xbf]){3}")
_WIDE_CHARACTERS = re.compile(rb"[\0\x80-\xff](?:(?<=\0)|[@-~]?[\x80-\xff])")  # UTF-16, UTF-8, GBK or Big5
_JUDGED_LENGTH = 50_000
_MAX_DETECTED_RUNS = 5


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    # Looked up in a table, as codecs.lookup also knows "zlib" and "punycode" and remembers every name it is asked.
    name = re.sub(r"[^a-z0-9]+", "_", charset.lower().partition("*")[0]).strip("_")
    return _CODECS.get(aliases.get(name, name))


@cache
def _extends_ascii(codec: str) -> bool:
    return b"Az".decode(codec, "replace") == "Az"


def readings(data: bytes, charset: str, *, may_detect: bool = True) -> list[str]:
    """The text, best reading first. Where the label looks wrong there are two, as some clients obey it anyway."""
    codec = _codec(charset[:60])
    text = data.decode(codec or "utf-8", "replace")
    if codec == "utf_7":  # which can spell a lone surrogate
        text = text.encode(errors="replace").decode()
    texts = [text]
    if may_detect and not data.isascii() and _looks_wrong(data, text, codec) and (detected := _detect(data)):
        # cp1252 takes any bytes, so it is no cure for a text that is only partly broken.
        is_partly_read = codec is not None and not _UNDECODED.sub("", text[:_JUDGED_LENGTH]).isascii()
        if not (detected == "cp1252" and is_partly_read):
            texts = [data.decode(detected, "replace"), *(texts if codec else [])]
    if codec and not _extends_ascii(codec) and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        texts += readings(data, "", may_detect=may_detect)  # many clients ignore a label of UTF-16 or EBCDIC
    return [text.replace("\0", "").removeprefix("\ufeff") for text in texts]  # clients show neither


def _detect(data: bytes) -> str | None:
    """Detection costs as much as reading several mails, and accents that all stand alone need none."""
    return detect_encoding(data) if _WIDE_CHARACTERS.search(data) else "cp1252"


def _looks_wrong(data: bytes, text: str, codec: str | None) -> bool:
    if codec == "cp1252":  # many programs' default label; it takes any bytes, but has few accents in a row
        return bool(_NOT_WESTERN.search(data, 0, _JUDGED_LENGTH))
    if codec in ("gb18030", "big5hkscs") and _UTF8_CHINESE.match(data, 0, _JUDGED_LENGTH):
        return True
    sample = text[:_JUDGED_LENGTH]
    undecoded = len(_UNDECODED.findall(sample))
    return undecoded > 0 and 10 * undecoded > len(sample) - len(sample.encode("ascii", "ignore"))


def decode_transfer(data: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return _decode_base64(data)
    if encoding == "quoted-printable":
        # binascii keeps a soft break that is padded, and drops the whole line after "=" and a bare CR.
        data = _PADDED_SOFT_BREAK.sub(b"=\n", data, _MAX_PADDED_BREAKS)
        return binascii.a2b_qp(data.replace(b"=\r\n", b"=\n").replace(b"=\r", b"=\n"))
    if encoding in ("x-uuencode", "uuencode", "x-uue"):
        # Few clients decode it, so the lines are also kept as they are.
        return _decode_base64(b"".join(_UUENCODED_LINE.findall(data)).translate(_UUENCODE_TO_BASE64)) + b"\n" + data
    return data


def base64_size(data: bytes) -> int:
    return len(data.translate(None, _NOT_BASE64 + b"=")) * 3 // 4


def _decode_base64(data: bytes) -> bytes:
    """Each padded run is decoded, where binascii would stop after the first and hide the rest."""
    runs = data.translate(None, _NOT_BASE64).split(b"=", _MAX_BASE64_RUNS)
    runs[-1] = runs[-1].replace(b"=", b"")
    return b"".join(binascii.a2b_base64(run + (b"A==" if len(run) % 4 == 1 else b"==")) for run in runs if len(run) > 1)


def decode_header(value: bytes, charset: str, *, is_guess: bool = True) -> str:
    """A header's text. `charset` is for its raw 8-bit bytes, and is usually only a guess from the body's."""
    if not value:
        return ""
    if value.isascii() and b"=?" not in value and b"\x1b" not in value:
        return " ".join(value.decode().replace("\0", "").split())
    if charset.lower().startswith(("utf-16", "utf-32")) or (not value.isascii() and _is_utf8(value)):
        charset = "utf-8"  # RFC 6532; and though a body may be UTF-16, a header never is
    runs: list[tuple[str, bytearray]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        between, position = value[position : word.start()], word.end()
        if between.strip():
            runs.append(("", bytearray(between)))
        data = _decode_base64(word[3]) if word[2] in b"Bb" else binascii.a2b_qp(word[3], header=True)
        declared = word[1].decode("latin-1").lower()
        # A character may be cut in two between words.
        if runs and runs[-1][0] == declared:
            runs[-1][1].extend(data)
        else:
            runs.append((declared, bytearray(data)))
    runs.append(("", bytearray(value[position:])))
    may_detect = len(runs) <= _MAX_DETECTED_RUNS
    texts = (
        _read_run(bytes(data), own or charset, is_guess=is_guess and not own, may_detect=may_detect)
        for own, data in runs
        if data
    )
    return " ".join("".join(texts).split())


def _read_run(data: bytes, charset: str, *, is_guess: bool, may_detect: bool) -> str:
    text = readings(data, charset, may_detect=may_detect)[0]
    # Any bytes pass for Western text, so that reading proves nothing, and the UTF-8 of RFC 6532 stands.
    return data.decode(errors="replace") if is_guess and text == data.decode("cp1252", "replace") else text


def _is_utf8(value: bytes) -> bool:
    """Short GBK can pass for two-byte UTF-8, so it takes a longer character to tell."""
    text = value.decode(errors="replace")
    return "\ufffd" not in text and max(text) >= "\u0800"


def read_parameter(header: bytes, name: bytes) -> tuple[bytes, str]:
    """A parameter's bytes, joined and unquoted as RFC 2231 says, and the charset that it declares."""
    if name not in header.lower():
        return b"", ""
    sections: dict[int, bytes] = {}
    simple, charset = None, b""
    for found, number, extended, quoted, bare in _PARAMETER.findall(header):
        if found.lower() != name:
            continue
        value = _QUOTED_PAIR.sub(rb"\1", quoted) if b"\\" in quoted else quoted or bare.strip()
        if extended and not int(number or 0) and value.count(b"'") >= 2:
            charset, _, value = value.split(b"'", 2)
        if number or extended:
            sections.setdefault(int(number or 0), unquote_to_bytes(value) if extended else value)
        elif simple is None:
            simple = value
    return b"".join(value for _, value in sorted(sections.items())) or simple or b"", charset.decode("latin-1")

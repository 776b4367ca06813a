"""Charsets, transfer encodings and encoded headers, read as leniently as mail clients read them."""

import binascii
import re
from contextlib import suppress
from encodings.aliases import aliases
from functools import lru_cache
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
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))
_MAX_BASE64_RUNS = 100_000


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    # Looked up in a table, as codecs.lookup also knows "zlib" and "punycode" and remembers every name it is asked.
    name = re.sub(r"[^a-z0-9]+", "_", charset.lower().partition("*")[0]).strip("_")
    return _CODECS.get(aliases.get(name, name))


def decode_text(data: bytes, charset: str = "") -> str:
    """Text in the declared charset or, where that is missing or plainly wrong, in the detected one."""
    codec = _codec(charset[:60])
    if codec is None and data.isascii():
        return data.decode("ascii")
    if codec:
        text = data.decode(codec, "replace")
        if text.count("\ufffd") * 20 <= len(text):
            return text
    return data.decode(detect_encoding(data) or codec or "utf-8", "replace")


def decode_transfer(data: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return _decode_base64(data)
    if encoding == "quoted-printable":
        return binascii.a2b_qp(data)
    return data


def _decode_base64(data: bytes) -> bytes:
    """Each padded run is decoded, where binascii would stop after the first and hide the rest."""
    runs = data.translate(None, _NOT_BASE64).split(b"=", _MAX_BASE64_RUNS)
    return b"".join(binascii.a2b_base64(run + (b"A==" if len(run) % 4 == 1 else b"==")) for run in runs if len(run) > 1)


def decode_header(value: bytes, charset: str) -> str:
    """A header's text. `charset` is the best guess for raw 8-bit bytes."""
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
    text = "".join(decode_text(bytes(data), own) if own else _decode_raw(bytes(data), charset) for own, data in runs)
    return " ".join(text.split())


def _decode_raw(data: bytes, charset: str) -> str:
    if b"\x1b" not in data:  # ISO-2022 is seven-bit, and so passes for UTF-8
        with suppress(UnicodeDecodeError):
            return data.decode()  # RFC 6532, whatever the body's charset
    return decode_text(data, charset)


def read_parameter(header: bytes, name: bytes) -> tuple[bytes, str]:
    """A parameter's bytes, joined and unquoted as RFC 2231 says, and the charset that it declares."""
    sections: dict[int, bytes] = {}
    simple, charset = None, b""
    for found, number, extended, quoted, bare in _PARAMETER.findall(header):
        if found.lower() != name:
            continue
        value = re.sub(rb"\\([\\\"])", rb"\1", quoted) if quoted else bare.strip()
        if extended and not int(number or 0) and value.count(b"'") >= 2:
            charset, _, value = value.split(b"'", 2)
        if number or extended:
            sections.setdefault(int(number or 0), unquote_to_bytes(value) if extended else value)
        elif simple is None:
            simple = value
    return b"".join(value for _, value in sorted(sections.items())) or simple or b"", charset.decode("latin-1")

import base64
import binascii
import random
from email.message import EmailMessage
from email.policy import SMTP

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moderation.engine.limits import MAX_HTML_TAGS, MAX_MAIL_BYTES, MAX_MAIL_DEPTH, MAX_TEXT_LENGTH
from moderation.engine.mail import Attachment, MailTooComplex, read_headers, read_mail

ADVERT = "本公司长期代开各类发票，欢迎来电咨询"
TRADITIONAL = "本公司長期代開各類發票，歡迎來電諮詢"


def part(body, media_type="text/plain", headers=""):
    return f"Content-Type: {media_type}\n{headers}\n".encode() + (body.encode() if isinstance(body, str) else body)


def multipart(subtype, *parts, boundary="b"):
    body = b"".join(f"--{boundary}\n".encode() + each + b"\n" for each in parts) + f"--{boundary}--\n".encode()
    return part(body, f"multipart/{subtype}; boundary={boundary}")


def html(markup):
    return read_mail(part(markup, "text/html"))


def test_a_mail_is_read_into_its_fields():
    mail = read_mail(
        b'From: "boss@bank.example" <Eve@evil.example>\nTo: "Li, Na" <li@example.com>, (x@y) wu@example.com\n'
        b"Cc: li@example.com\nSubject: Your\n prize\n"
        + multipart(
            "mixed",
            part('<p>Claim <a href="http://evil.example/?a=1&amp;b">it</a> or http://b.example.</p>', "text/html"),
            part("AAEC", "application/pdf; name*=utf-8''%E5%8F%91%E7%A5%A8.pdf", "Content-Transfer-Encoding: base64\n"),
            part("in a file", headers='Content-Disposition: attachment; filename*0="a;"; filename*1=b.txt\n'),
        )
    )
    assert (mail.subject, mail.body, mail.problem) == ("Your prize", "Claim it or http://b.example.", None)
    assert (mail.sender_address, mail.recipients) == ("eve@evil.example", ("li@example.com", "wu@example.com"))
    assert mail.attachments == (Attachment("发票.pdf", "application/pdf", 3), Attachment("a;b.txt", "text/plain", 9))
    for piece in (mail.subject, mail.body, "evil.example/?a=1&b", "发票.pdf", mail.sender, "in a file", "mime:html"):
        assert piece in mail.text


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        (ADVERT + "镕", "gbk", "gb2312"),
        (ADVERT, "gbk", '"GB2312_CHARSET"'),
        (ADVERT, "gbk", "us-ascii"),
        (ADVERT, "gbk", "iso-8859-1"),
        (ADVERT, "gbk", "utf-8"),
        (ADVERT, "gbk", "zlib"),
        (ADVERT, "utf-8", "gb2312"),
        (ADVERT, "utf-8", "iso-8859-1"),
        (TRADITIONAL, "big5", "big5"),
        (TRADITIONAL, "big5", "gb2312"),
        ("系统", "gbk", "gbk"),
        ("Привет", "koi8_r", "koi8-r"),
        ("こんにちは", "iso2022_jp", "iso-2022-jp"),
    ],
)
def test_charsets_are_read_as_senders_really_label_them(text, encoding, label):
    data = text.encode(encoding)
    mail = read_mail(b"Subject: " + data + b"\n" + part(data, f"text/plain; charset={label}"))
    assert (mail.subject, mail.body) == (text, text)


@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "utf-8"])
def test_western_bytes_are_read_in_a_body_or_an_encoded_word_but_not_guessed_in_a_raw_header(label):
    text = "Größe “café” und mehr"
    raw = b"Subject: Fr\xf6sche =?iso-8859-1?q?Fr=F6sche?=\n" + part(
        text.encode("cp1252"), f"text/plain; charset={label}"
    )
    assert (read_mail(raw).subject, read_mail(raw).body) == ("Fr\ufffdsche Frösche", text)


def test_one_broken_character_does_not_spoil_unlabelled_text():
    assert read_mail(part(b"\xb7\n" + ADVERT.encode("gbk"))).body.endswith(ADVERT)


def test_text_under_a_doubted_label_is_still_scored():
    assert (
        "代开发票"
        in read_mail(part(ADVERT.encode("gbk") * 300 + "\n代开发票".encode(), "text/plain; charset=utf-8")).text
    )


def test_encoded_words_join_across_a_split_character():
    first, second = (base64.b64encode(half).rstrip(b"=") for half in (b"\xb7\xa2\xc6", b"\xb1"))
    subject = b"Subject: Re: =?gb2312?B?" + first + b"?=\n =?GB2312?b?" + second + b"?= =?utf-8?q?_=C3=A9?=!"
    assert read_mail(subject).subject == "Re: 发票 é!"


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        ("发<b>票</b><!-- > x -->代<x y='>'>开", "发票代开"),
        ("<title>t</title><STYLE>p{}</style>a<script>'<p>'</SCRIPT >b", "ab"),
        ("<p>a\n  b</p>c<BR/>d<td>e<td>f", "a b\nc\nd e f"),
        ("1 < 2 &amp; &#21457;&#x7968;&#" + "0" * 5000 + "65;", "1 < 2 & 发票A"),
        ("<textarea><!--</textarea>a<!--[if mso]>b<![endif]--><!--[if !mso]><!-->c<!--<![endif]-->", "<!--ac"),
        ("<!-->a<!--x--!>b<!-- never closed <p>c", "ab"),
        ('发<span style="DISPLAY: none">x<span>y</span>z</span>票<p hidden>w</p>', "发票"),
        ('发<i style="font-size:0px">x</i>票<div style="font-size:0"><b style="font-size:9px">!</b></div>', "发票\n!"),
        ('<p title="display:none hidden" style="opacity:0.9">a</p>', "a"),
        ('发<div hidden>x</div><br style="display:none">票', "发票"),
        (
            '发<i style="display:/**/&#110;one">x</i><i style="font-size:1px">y</i><i style="opacity:0.0">z</i>票',
            "发票",
        ),
        ('发<i style="display:none;display:inline">票</i><i hidden style="display:inline;font-size:1em">!', "发票!"),
        ('发<i style="display:none !important;display:inline">x</i><i style="/*display:none*/">票', "发票"),
        ("<iframe><!--</iframe>a<noembed><a b='</noembed>c'<plaintext><!--d", "ac'<!--d"),
    ],
    ids=lambda value: value[:20],
)
def test_html_is_reduced_to_what_is_seen(markup, seen):
    assert html(markup).body == seen


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_headers_alone_end_at_the_first_blank_line(newline):
    assert read_headers(newline.join([b"To: a@b", b"Subject: one", b" two", b"", b"Cc: c@d"])).recipients == ("a@b",)
    assert read_headers(newline.join([b"X: y", b"Subject: one", b" two"])).text == "one two"
    assert read_headers(newline + b"Subject: body").text == ""


def test_link_targets_survive_decoys():
    mail = html(f"<a title='href=no' {'x ' * 9000} HREF = 'http://{'u' * 200}@evil.example'><a href=#top><a href>")
    assert mail.text == "http://evil.example\nmime:html"


def test_text_that_only_some_clients_show_is_scored_but_not_in_the_body():
    page = part(
        "<p>Hello there</p><p hidden>hidden pills</p><!--[if mso]><b>Outlook</b> pills<![endif]-->", "text/html"
    )
    mail = read_mail(multipart("alternative", part("Hello there\nplain pills"), page))
    assert mail.body == "Hello there"
    assert mail.text == "Hello there\nplain pills\nhidden pills\nOutlook pills\nmime:hidden mime:html"


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=x alt='pills'>",
        "<input value=pills>",
        "<svg><style><p>pills",
        "<svg><title/><text>pills",
        "<noframes>pills</noframes>",
        "<iframe src='http://pills.example'></iframe>",
        "<!--[if mso]><style><![endif]--><!--[if mso]>pills<![endif]-->",
    ],
)
def test_html_that_some_client_shows_is_scored(markup):
    mail = html(f"Hello {markup}")
    assert mail.body == "Hello" and "pills" in mail.text


BASE64 = "Content-Transfer-Encoding: base64\n"
UUENCODE = "Content-Transfer-Encoding: x-uuencode\n"


@pytest.mark.parametrize(
    "raw",
    [
        b"pills",
        b"Subject: a\npills",
        b"Subject: a\r\rpills\r",
        b"Subject: a\nstray line\n" + part("cGlsbHM=", headers=BASE64),
        part("pills", "multipart/mixed"),
        part("pills", "multipart/mixed; boundary=absent"),
        part("--b\n\npills", "multipart/mixed; boundary=b"),
        part("cGk=\n!bGxz", headers=BASE64),
        part("pil \nls", "text/plain; format=flowed; delsp=yes"),
        part("pi\0lls", "nonsense"),
        part("pills", "(image/png;) text/plain"),
        part("p=\ril= \t\nls", headers="Content-Transfer-Encoding: quoted-printable\n"),
        part(base64.b64encode(part("pills")), "message/rfc822", BASE64),
        multipart("mixed", multipart("mixed", part("pills"), boundary="bb")),
        multipart("alternative", part("pills"), part("", "text/html")),
    ],
)
def test_broken_and_unusual_mime_still_gives_its_text(raw):
    assert read_mail(raw).body == "pills"


@pytest.mark.parametrize(
    "raw",
    [
        b"Subject: Hello\nSubject: pills\n\n",
        part("cGlsbHM=", headers=f"Content-Transfer-Encoding: 7bit\n{BASE64}"),
        part("pills", "image/png", "Content-Type: text/plain\n"),
        multipart("mixed", part("Hello\n--b--x\npills")),
        multipart("mixed", part("Hello\n--b--"), part("pills")),
        multipart("mixed", part("Hello\n--b x\n") + part("cGlsbHM=", headers=BASE64)),
        part(b"begin 644 a\n%b`\nend\n" % binascii.b2a_uu(b"pills"), headers=UUENCODE),
        part("!AB\npills", headers=UUENCODE),
        part("pills", "text/plain; charset=cp037"),
        part("pills", "text/plain; charset=utf-16"),
    ],
)
def test_mime_that_clients_disagree_on_is_scored_both_ways(raw):
    assert "pills" in read_mail(raw).text


def test_a_second_reading_repeats_nothing():
    raw = multipart("mixed", part("Hello"), part("a,b", "text/csv; name=a.csv"))
    assert read_mail(b"To: a@example.com\n" * 2 + b"To: b\n" + raw) == read_mail(b"To: a@example.com\n" + raw)


def test_limits_are_named():
    deep = b"Content-Type: message/rfc822\n\n" * (MAX_MAIL_DEPTH + 1)
    for raw, cause in ((bytes(MAX_MAIL_BYTES + 1), "larger"), (deep, "nested"), (b"To: a\n" * 200_000, "headers")):
        with pytest.raises(MailTooComplex, match=cause):
            read_mail(raw)


@pytest.mark.parametrize("padding", ["word " * 30_000, "<b>" * MAX_HTML_TAGS, " " * 2_000_000], ids=len)
def test_padding_never_hides_text_in_silence(padding):
    mail = html(f"start {padding} pills {padding} end")
    assert mail.problem
    assert len(mail.text) <= MAX_TEXT_LENGTH


def test_blank_padding_and_large_attachments_are_no_problem():
    table = part("1,2\n" * 500_000, "text/csv; name=a.csv")
    mail = read_mail(multipart("mixed", part("a" + " \n" * 200_000 + "pills"), table))
    assert mail.text.startswith("a\npills\na.csv")
    assert mail.problem is None


LINES = st.text("ab发票é=?_-;\"'. ", max_size=90).map(lambda text: " ".join(text.replace("=?", "").split()))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(LINES, st.lists(LINES), LINES.filter(bool), st.sampled_from(["base64", "quoted-printable", "8bit"]))
def test_what_the_standard_library_writes_is_read_back(subject, lines, name, encoding):
    message = EmailMessage(SMTP)
    message["Subject"] = subject
    message.set_content("\n".join(lines), charset="gb18030", cte=encoding)
    message.add_attachment(b"12345", "application", "pdf", filename=name)
    mail = read_mail(message.as_bytes())
    assert mail.subject.replace(" ", "") == subject.replace(" ", "")  # its folding loses and adds spaces
    assert mail.body == "\n".join(lines).strip()
    assert mail.attachments == (Attachment(name, "application/pdf", 5),)


def test_any_jumble_of_mime_gives_storable_text():
    pieces = [
        *(f"\nContent-Type: {kind}".encode() for kind in ("text/html", "message/rfc822", "multipart/alternative")),
        *(f"; charset={name}".encode() for name in ("utf-16", "utf-7", "gbk", "hz", "idna", "unicode_escape", "")),
        *b"\n|\n\n|; boundary=b|\n--b\n|\n--b--|\nSubject: |\nFrom: |\nTo: |; name*0*=|=?utf-7?q?|?=|+2AA-".split(b"|"),
        *b"\0|\xff\xfe|\xb7\xa2|<a href=|<p hidden>|&#xd800;|&#0;|\"|'|@|>|\x1b$B|\\ud800|=".split(b"|"),
        b"\n" + BASE64.encode().strip(),
    ]
    dice = random.Random(3)
    for _ in range(3000):
        text = read_mail(b"X: y" + b"".join(dice.choices(pieces, k=dice.randrange(30)))).text
        assert b"\0" not in text.encode()

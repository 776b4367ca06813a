"""Links, with or without a scheme, and with the dot spelled in any of the usual ways."""

import re
from collections.abc import Iterator

from lexicon.engine.detectors.batch import Batch, Found

# Endings that are no word and no common file type.
CLEAR_ENDINGS = {
    *("com", "cn", "net", "org", "edu", "gov", "biz", "xyz", "icu", "cyou", "mobi", "ltd", "vip"),
    *("hk", "tw", "jp", "kr", "uk", "ru", "tk", "pw", "cf", "gq", "ly", "gl", "io", "tv", "eu", "fr", "nl", "sg", "au"),
}
# Endings that also start a sentence or end a file name, so that the rest must look like an address.
DOUBTFUL_ENDINGS = {
    *("cc", "co", "me", "in", "im", "to", "us", "it", "is", "be", "so", "de", "la", "ai", "ca", "ws", "gg", "ga", "ml"),
    *("top", "info", "app", "dev", "club", "site", "shop", "store", "online", "live", "link", "fun", "win", "bet"),
    *("pro", "work", "tech", "space", "click", "asia", "red", "ink", "one", "life", "world", "today", "games"),
    *("wang", "xin"),
}
TECHNOLOGIES = {"asp.net", "vb.net", "ado.net", "java.net", "java.io", "system.io", "system.net", "socket.io"}

BRACKETED_DOT = r" ?[\[({<【] ?(?:[.。点]|dot|dian) ?[\])}>】] ?"
DOT = rf"(?:{BRACKETED_DOT}| dot | ?[.。点·・丶] ?)"
LABEL = r"(?:[a-z0-9](?: [a-z0-9](?![a-z0-9])){2,30}+|[a-z0-9][-a-z0-9]{0,62}+)"
COM = "c[-.。 ]?[o0][-.。 ]?m"
ENDING = rf"(?:{COM}|c n|n ?[e3] ?t|{'|'.join(sorted(CLEAR_ENDINGS | DOUBTFUL_ENDINGS))})(?![a-z0-9])"
HOST = (
    rf"(?:w ?w ?w{DOT})?(?:{LABEL}(?:\.|{BRACKETED_DOT})){{0,5}}{LABEL}{DOT}{ENDING}"
    rf"(?:{DOT}(?:cn|hk|tw|uk)(?![a-z0-9]))?"
)
PLAIN_HOST = rf"[-a-z0-9]{{1,63}}+(?:(?:\.|{BRACKETED_DOT})[-a-z0-9]{{1,63}}+){{1,8}}"
# Between www and a common ending, any mark is a dot.
MARK = "[-,、*丨/_~ ]{1,2}"
MARKED_HOST = rf"www{MARK}(?P<name>[a-z0-9]{{2,63}}+){MARK}(?P<ending>com|cn|net|org|cc|vip|top)(?![a-z0-9])"
# Without a port or a path, four numbers may be a version.
IP_ADDRESS = r"(?<!\.)[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?=:[0-9]{2}|/[a-z])"
SCHEME = r"(?:h ?[tx*] ?[tx*] ?p ?s?|ftp) ?(?::|\[:\]) ?(?:/ ?){0,2}(?:[-a-z0-9.:_%]{1,64}+@)?"
LINK = re.compile(
    rf"(?=[a-z0-9])(?:(?P<scheme>{SCHEME})(?P<any_host>{HOST}(?!\.[a-z0-9])|{PLAIN_HOST}|\w{{1,63}}+\.(?:中国|{ENDING}))"
    rf"|(?<![a-z0-9])(?P<host>{HOST}|www\.{PLAIN_HOST}|{MARKED_HOST}|(?P<ip>{IP_ADDRESS})))"
    r"(?P<port>:[0-9]{2,5}(?![0-9]))?(?P<path>(?:/|\?(?=[a-z0-9_]{1,30}=))(?:[-a-z0-9_/=&%#~+@]|[.?:](?=[a-z0-9]))*+)?"
)
MAILBOX = re.compile(r"[a-z0-9]@$")
FILE_TYPE = re.compile(r"\.(?:txt|pdf|docx?|xlsx?|csv|json|xml|zip|gz|exe|jpe?g|png|js|py|log|conf)\b")


def find_links(batch: Batch) -> Iterator[Found]:
    for match in LINK.finditer(batch.folded):
        host = _plain_host(match)
        if match["scheme"] or match["ip"] or _is_address(batch, match, host):
            # Paths keep their case: short links differ by it.
            path = batch.with_case(*match.span("path")).rstrip("/") if match["path"] else ""
            yield match.start(), match.end(), host.removeprefix("www.") + (match["port"] or "") + path


def _plain_host(match: re.Match[str]) -> str:
    if match["name"]:
        return f"www.{match['name']}.{match['ending']}"
    host = re.sub(DOT, ".", match["any_host"] or match["host"]).replace(" ", "")
    return re.sub(r"\.n3t\b", ".net", re.sub(rf"\.{COM}\b", ".com", host))


def _is_address(batch: Batch, match: re.Match[str], host: str) -> bool:
    """Whether a host with no scheme is meant as one, and is not a mailbox, a file or two sentences run together."""
    if MAILBOX.search(batch.folded, max(match.start() - 2, 0), match.start()) or host in TECHNOLOGIES:
        return False
    if host.startswith("www.") and host.count(".") > 1:
        return True
    if FILE_TYPE.match(batch.folded, match.end()):
        return False

    written = match["host"]
    *_, name, ending = host.split(".")
    is_serial = len(name) >= 4 and re.search("[0-9]{3}|[0-9][a-z]+[0-9]|[a-z][0-9]{2}", name) is not None
    is_year = re.fullmatch("(?:19|20)[0-9]{2}", name)
    has_path = len(match["path"] or "") > 3 and " " not in written
    if has_path or re.search(BRACKETED_DOT, written) or (is_serial and not is_year and ". " not in written):
        return True
    if ending in DOUBTFUL_ENDINGS or (name.isdigit() and len(name) < 3 and ending != "com"):
        return False
    if ending in ("com", "cn"):
        return True
    starts_sentence = batch.with_case(match.end("host") - len(ending), match.end("host")).istitle()
    return not (starts_sentence or ". " in written or "。" in written)

"""The rows of importing, training, mining and backtesting."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlencode

from benchmarks.speed import peers
from benchmarks.speed.clients import serving
from benchmarks.speed.costs import Row, time_calls, time_once
from benchmarks.speed.inputs import NEW_WORDS, TENFOLD
from benchmarks.speed.site import Site

FORM = "application/x-www-form-urlencoded"


def importing(site: Site) -> Iterator[Row]:
    size, inputs = site.size, site.inputs
    for interface, unit, cost, path, count in (
        ("`import_lexicon`", "entry", site.import_entries(), inputs.entries, size.entries),
        ("`import_samples`", "sample", site.import_samples(), inputs.samples, size.samples),
    ):
        yield Row(interface, unit, cost.per(count), {"sqlite3 `.import`": peers.sqlite_import(path, count)})
    with serving(site) as web:
        # They are in the site already, so what it learns stays the same.
        known = islice(inputs.read_samples(), size.calls // 5)
        samples = [{"text": text, "label": "spam" if is_spam else "ham"} for text, is_spam in known]
        yield Row("HTTP", "sample", time_calls(lambda new: web.post("/api/v1/samples", **new), samples, web.pid))


def training(site: Site) -> Iterator[Row]:
    cost, peer = site.train(), {"fastText": site.call_peer(peers.fasttext_train)}
    yield Row("`train`", "sample", cost.per(site.size.samples), peer)
    if site.size != TENFOLD:  # the command runs the same function, and it takes minutes there
        yield Row("library", "sample", site.call("learning.time_training"), peer)


def mining(site: Site) -> Iterator[Row]:
    site.import_samples()
    peer = {"`jieba.lcut` alone": site.call_peer(peers.jieba_cut)}
    yield Row("`mine`", "sample", site.run("mine").per(site.size.samples), peer)
    if site.size != TENFOLD:
        yield Row("library", "sample", site.call("learning.time_mining"), peer)


def backtesting(site: Site) -> Iterator[Row]:
    site.import_samples()
    samples, path = site.size.samples, site.inputs.new_words
    words = path.read_text(encoding="utf-8").split()
    peer = {"ahocorasick_rs": site.call_peer(peers.ahocorasick_rs_backtest, words)}
    cost = site.run("import_lexicon", "--dry-run", path).per(samples)
    yield Row(f"`import_lexicon --dry-run`, {NEW_WORDS} words", "sample", cost, peer)
    with serving(site) as web:
        web.request("/admin/lexicon/entry/add/")
        form = urlencode({"word": words[0], "category": "advert", "action": "review"}).encode()
        cost = time_once(lambda: web.request("/admin/lexicon/entry/backtest", form, FORM), web.pid)
        yield Row("the entry's page, one word", "sample", cost.per(samples), peer)

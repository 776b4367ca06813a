"""The rows of reading and filtering mail. Menshen and bogofilter learn from the same mail."""

from collections.abc import Iterator
from functools import partial

from benchmarks.installation import MANAGE
from benchmarks.speed import peers
from benchmarks.speed.clients import ask_milter, ask_spamd, milter_steps, serving, time_scan
from benchmarks.speed.costs import Cost, Row, time_calls
from benchmarks.speed.site import Site

CORPORA = {"English": "spamassassin", "Chinese": "ccert-content"}
BOGOFILTER_PROCESSES = 30


def filtering(site: Site) -> Iterator[Row]:
    site.import_entries()
    site.once("mail", partial(_train_both, site))
    count, reading = site.size.mails, site.call("library.time_reading_mail", list(CORPORA.values()))
    for language, corpus in CORPORA.items():
        peer = {"fast-mail-parser": site.call_peer(peers.fast_mail_parser, corpus)}
        yield Row(f"library, reading alone, {language}", "mail", reading[corpus], peer)
        mbox = site.inputs.mbox(corpus)
        cost, bulk = time_scan(site, mbox, count, "--scene=mail"), peers.bogofilter(site.folder, "-M", "-T", "-I", mbox)
        yield Row(f"`scan`, start-up aside, {language}", "mail", cost, {"bogofilter, bulk": bulk and bulk.per(count)})

    each_language = [site.inputs.read_mails(corpus)[: site.size.calls // 2] for corpus in CORPORA.values()]
    mails = [raw for pair in zip(*each_language, strict=False) for raw in pair]
    peer = {"bogofilter, a process each": peers.bogofilter_each(site.folder, mails[:BOGOFILTER_PROCESSES])}
    with site.listening(*MANAGE, "spamd") as spamd:
        yield Row("spamd", "mail", time_calls(partial(ask_spamd, spamd.port), mails, spamd.pid), peer)
    with site.listening(*MANAGE, "milter") as milter:
        steps = list(map(milter_steps, mails))
        yield Row("milter", "mail", time_calls(partial(ask_milter, milter.port), steps, milter.pid), peer)
    with serving(site) as web:
        post = partial(web.request, "/api/v1/moderate?scene=mail", content_type="message/rfc822")
        yield Row("HTTP", "mail", time_calls(post, mails, web.pid), peer)


def _train_both(site: Site) -> Cost:
    for label, option in (("ham", "-n"), ("spam", "-s")):
        mbox = site.inputs.training_mbox(list(CORPORA.values()), label)
        site.run("import_samples", mbox, "--label", label, "--scene=mail")
        peers.bogofilter(site.folder, "-M", option, "-I", mbox)
    return site.run("train", "--scene=mail")

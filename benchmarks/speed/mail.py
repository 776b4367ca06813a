"""The rows of reading and filtering mail. Menshen and bogofilter learn from the same mail."""

from collections.abc import Iterator
from functools import partial

from benchmarks.installation import MANAGE
from benchmarks.speed import peers
from benchmarks.speed.clients import ask_milter, ask_spamd, serving, time_scan
from benchmarks.speed.costs import Cost, Row, time_calls
from benchmarks.speed.site import Site

CORPORA = {"English": "spamassassin", "Chinese": "ccert-content"}
CLIENTS = (1, 20)  # Postfix, by default, makes 20 deliveries at a time to one server
BOGOFILTER_PROCESSES = 30


def filtering(site: Site) -> Iterator[Row]:
    site.import_entries()
    site.once("mail", partial(_train_both, site))
    yield from _in_bulk(site)
    yield from _over_sockets(site)


def _in_bulk(site: Site) -> Iterator[Row]:
    count, reading = site.size.mails, site.call("library.time_reading_mail", list(CORPORA.values()))
    for language, corpus in CORPORA.items():
        peer = site.call_peer(peers.mail_readers, corpus) or {}
        yield Row(f"library, reading alone, {language}", "mail", reading[corpus], peer)
        mbox = site.inputs.mbox(corpus)
        cost, bulk = time_scan(site, mbox, count, "--scene=mail"), peers.bogofilter(site.folder, "-M", "-T", "-I", mbox)
        yield Row(f"`scan`, start-up aside, {language}", "mail", cost, {"bogofilter, bulk": bulk and bulk.per(count)})


def _over_sockets(site: Site) -> Iterator[Row]:
    """Each mail has a connection of its own, but over HTTP, and its verdict is stored before the answer."""
    with site.listening(*MANAGE, "spamd") as spamd, site.listening(*MANAGE, "milter") as milter:
        for language, corpus in CORPORA.items():
            mails = site.inputs.read_mails(corpus)[: site.size.calls]
            peer = {"bogofilter, a process each": peers.bogofilter_each(site.folder, mails[:BOGOFILTER_PROCESSES])}
            for name, ask, listener in (("spamd", ask_spamd, spamd), ("milter", ask_milter, milter)):
                for clients in CLIENTS:
                    cost = time_calls(partial(ask, listener.port), mails, listener.pid, clients=clients)
                    yield Row(f"{name}, {language}, {clients} at a time", "mail", cost, peer)
            with serving(site) as web:  # afresh, since the server closes a connection that has been idle
                post = partial(web.request, "/api/v1/moderate?scene=mail", content_type="message/rfc822")
                yield Row(f"HTTP, {language}", "mail", time_calls(post, mails, web.pid), peer)


def _train_both(site: Site) -> Cost:
    for label, option in (("ham", "-n"), ("spam", "-s")):
        mbox = site.inputs.training_mbox(list(CORPORA.values()), label)
        site.run("import_samples", mbox, "--label", label, "--scene=mail")
        peers.bogofilter(site.folder, "-M", option, "-I", mbox)
    return site.run("train", "--scene=mail")

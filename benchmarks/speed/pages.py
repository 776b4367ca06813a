"""The rows of the pages and the review queue, on a site with 30 days of traffic."""

from collections.abc import Iterator
from functools import partial

from benchmarks.speed.browser import time_queue
from benchmarks.speed.clients import serving
from benchmarks.speed.costs import Row, time_calls
from benchmarks.speed.site import Site

REQUESTS = 3


def pages(site: Site) -> Iterator[Row]:
    site.fill()
    addresses = site.call("access.list_pages")
    with serving(site) as web:
        for title, address in addresses.items():
            yield Row(title, "page", time_calls(web.request, [address] * (1 + REQUESTS), web.pid))


def queue(site: Site) -> Iterator[Row]:
    site.fill()
    yield Row("grouping into waves", "item", site.once("waves", partial(site.call, "background.time_grouping")))
    with serving(site) as web:
        for interface, cost in time_queue(web, site.credentials["Cookie"], site.size.calls // 10).items():
            yield Row(f"Chromium, {interface}", "step", cost)

"""The queue in Chromium, on a site that `benchmarks.large_site` filled. It decides a few hundred items there.

MENSHEN_HOME=FILLED_FOLDER python -m benchmarks.queue
"""

import os
import secrets
import shutil
import time
from itertools import cycle, islice
from uuid import uuid4

import django
import numpy as np
import psutil
from numpy.typing import ArrayLike
from playwright.sync_api import Page, sync_playwright

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
django.setup()

# ruff: noqa: E402  (models need the set-up above)
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.installation import MANAGE, Installation, cpu_seconds, free_port
from moderation.models import Message, QueueItem
from moderation.services import queue, waves
from moderation.services.roles import Role, give_role

KEYS = ("b", "p", "2", "s", "b", "u")
PRESSES, LOADS = 90, 15
# From the key's own timestamp until the frame with the next item is drawn.
STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true });
  const stop = () => waits.push(performance.now() - pressed);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
    .observe(document.querySelector("#stage"), { childList: true });
}"""
FIRST_ITEM_WATCH = """new MutationObserver(() => {
  if (document.querySelector(".q-card")) window.firstItemAt ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
READY = "[data-do=pass][aria-disabled=false]"


def spread(milliseconds: ArrayLike) -> str:
    return "median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(np.asarray(milliseconds), [50, 95]))


def group_backlog() -> None:
    started, count = time.process_time(), 0
    while grouped := waves.group_some(queue.BATCH):
        count += grouped
    print(f"Grouped {count:,} items in {time.process_time() - started:.1f} CPU-s")
    started = time.process_time()
    queue.tend()
    print(f"A round with nothing to do: {1000 * (time.process_time() - started):.0f} CPU-ms")


def count_queries(client: Client) -> None:
    seat = {"seat": uuid4()}
    for path in ("", "next", "leave"):
        with CaptureQueriesContext(connection) as queries:
            answer = client.post(f"/queue/{path}", seat, "application/json") if path else client.get("/queue/")
        assert answer.status_code == 200
        print(f"/queue/{path}: {len(queries)} queries")


def open_queue(page: Page, url: str) -> list[float]:
    """The milliseconds until the page has arrived, and until its first item is on it."""
    page.goto(url)
    page.wait_for_selector(READY)
    return page.evaluate("[performance.getEntriesByType('navigation')[0].responseEnd, firstItemAt]")


def time_loads(page: Page, url: str, web: psutil.Process) -> None:
    open_queue(page, url)  # fills the browser's cache
    before = cpu_seconds(web)
    arrived, filled = zip(*(open_queue(page, url) for _ in range(LOADS)), strict=True)
    print(f"From navigation to the page: {spread(arrived)}; to its first item: {spread(filled)}")
    print(f"  CPU for each: server {1000 * (cpu_seconds(web) - before) / LOADS:.0f} ms")


def time_presses(page: Page, url: str, web: psutil.Process) -> None:
    open_queue(page, url)
    page.evaluate(STOPWATCH)
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})
    before = cpu_seconds(web)
    for count, key in enumerate(islice(cycle(KEYS), PRESSES), 1):
        page.keyboard.press(key)
        page.wait_for_function("count => waits.length >= count", arg=count, polling=200)
        page.wait_for_selector(READY)
    waits, is_undo = np.array(page.evaluate("waits")), np.resize(KEYS, PRESSES) == "u"
    print(f"From key press to next item at /{url.split('/', 3)[3]}: {spread(waits[~is_undo])}")
    print(f"  An undo, which waits for the server: {spread(waits[is_undo])}")
    server = 1000 * (cpu_seconds(web) - before) / PRESSES
    metrics = {metric["name"]: metric["value"] for metric in browser.send("Performance.getMetrics")["metrics"]}
    print(f"  CPU for each: server {server:.0f} ms, page {1000 * metrics['TaskDuration'] / PRESSES:.0f} ms")


def main() -> None:
    site, port = Installation(settings.HOME), free_port()
    print(f"{Message.objects.count():,} messages, {QueueItem.objects.count():,} waiting; load {os.getloadavg()[0]:.1f}")
    group_backlog()
    reviewer = User.objects.create_user(f"benchmark-{secrets.token_hex(4)}", is_staff=True)
    give_role(reviewer, Role.REVIEWER)
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(reviewer)
    count_queries(client)

    url = f"http://127.0.0.1:{port}/queue/"
    with site.running(*MANAGE, "web", "--port", port, port=port) as web, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": url}])
        context.add_init_script(FIRST_ITEM_WATCH)
        page = context.new_page()
        time_loads(page, url, web)
        for query in ("", "?scene=chat&category=advert"):
            time_presses(page, url + query, web)


if __name__ == "__main__":
    main()

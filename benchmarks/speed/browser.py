"""The review queue in headless Chromium. The latency is the reviewer's; the CPU and the memory are the server's."""

from http.cookies import SimpleCookie
from itertools import cycle, islice
from statistics import median
from typing import TYPE_CHECKING

import msgspec

from benchmarks.servers import CHROMIUM, find_program
from benchmarks.speed.clients import Web
from benchmarks.speed.costs import Cost, time_calls

if TYPE_CHECKING:
    from playwright.sync_api import Page

KEYS = ("b", "p", "2", "s", "b")
LOADS = 5
READY = "[data-do=pass][aria-disabled=false]"
FIRST_ITEM_WATCH = """new MutationObserver(() => {
  if (document.querySelector(".q-card")) window.firstItemAt ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
# From the key's own timestamp until the frame with the next item is drawn.
STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true });
  const stop = () => waits.push(performance.now() - pressed);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
    .observe(document.querySelector("#stage"), { childList: true });
}"""


def time_queue(web: Web, cookies: str, presses: int) -> dict[str, Cost]:
    """Nothing, where there is no Chromium. It decides some items."""
    if not (chromium := find_program(*CHROMIUM)):
        return {}
    from playwright.sync_api import sync_playwright  # noqa: PLC0415  (only this feature needs it)

    url = f"http://127.0.0.1:{web.port}/queue/"
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        context.add_cookies(
            [{"name": c.key, "value": c.value, "url": url[:-6]} for c in SimpleCookie(cookies).values()]
        )
        context.add_init_script(FIRST_ITEM_WATCH)
        page = context.new_page()
        loading = _time_loads(page, url, web.pid)
        page.evaluate(STOPWATCH)
        return {
            "from navigation to the first item": loading,
            "from a key to the next item": _time_presses(page, list(islice(cycle(KEYS), presses)), web.pid),
            "undo": _time_presses(page, ["u"] * (presses // 2), web.pid),
        }


def _time_loads(page: Page, url: str, server: int) -> Cost:
    waits = []

    def load(url: str) -> None:
        page.goto(url)
        page.wait_for_selector(READY)
        waits.append(page.evaluate("firstItemAt"))

    return _as_seen(time_calls(load, [url] * (1 + LOADS), server), waits)


def _time_presses(page: Page, keys: list[str], server: int) -> Cost:
    waits = []

    def press(key: str) -> None:
        page.evaluate("waits.length = 0")
        page.keyboard.press(key)
        waits.append(page.wait_for_function("waits[0]", polling=100).json_value())
        page.wait_for_selector(READY)

    return _as_seen(time_calls(press, keys, server), waits)


def _as_seen(cost: Cost, milliseconds: list[float]) -> Cost:
    """With the page's own times, which leave out the driving of the browser."""
    latency = median(milliseconds[1:]) / 1000
    return msgspec.structs.replace(cost, clock=latency, latency=latency)

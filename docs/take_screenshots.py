"""Takes the README's screenshots from a fresh demo, with Chromium.

python -m docs.take_screenshots [--language zh-hans]
"""

import argparse
import io
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.servers import CHROMIUM, find_program
from tests.installation import Installation

IMAGES = Path(__file__).with_name("images")
# Each picture: its page, and what shows that the page is ready.
PICTURES = {
    "queue": ("/queue/?scene=comments", ".ms-text"),
    "dashboard": ("/dashboard/", "#audits"),
    "plane": ("/plane/", "#costs"),
    "candidates": ("/lexicon/candidates/", ".ms-candidate"),
}


def take_pictures(page: Page, url: str, language: str) -> None:
    IMAGES.mkdir(exist_ok=True)
    for name, (address, ready) in PICTURES.items():
        page.goto(url + address)
        page.wait_for_selector(ready)
        page.evaluate("document.fonts.ready")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        path = IMAGES / f"{name}.{language}.png"
        picture.quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)
        print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=["en", "zh-hans"], default="en")
    language = parser.parse_args().language
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # where `Installation` finds its lookup tables
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        demo = Installation(Path(folder))
        try:
            demo.start("--demo")
            browser = playwright.chromium.launch(executable_path=find_program(*CHROMIUM))
            page = browser.new_page(locale=language, viewport={"width": 1280, "height": 820})
            demo.sign_in(page)
            take_pictures(page, demo.url, language)
        finally:
            demo.stop()


if __name__ == "__main__":
    main()

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.servers import free_port


@pytest.mark.only_on("sqlite")
def test_the_demo_shows_every_page_working_and_leaves_the_real_installation_alone(installation, page):
    # Nothing listens there, so the demo would fail if it used them.
    installation.env["DATABASE_URL"] = f"postgres://127.0.0.1:{free_port()}/real"
    installation.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    assert f"Data folder: {installation.home / 'demo'}" in installation.start("--demo")
    assert not (installation.home / "menshen.sqlite3").exists()
    assert installation.moderate("低价香*煙批发")["score"] is not None
    with closing(sqlite3.connect(installation.home / "demo" / "menshen.sqlite3")) as database:
        [(largest_wave,)] = database.execute(
            "SELECT COUNT(*) FROM moderation_queueitem WHERE wave IS NOT NULL GROUP BY wave ORDER BY 1 DESC LIMIT 1"
        )
    assert largest_wave >= 5

    installation.sign_in(page)
    for address, part, text in [
        ("/dashboard/", "#audits", "overturned"),
        ("/dashboard/", "#reviewers", "reviewer-1"),
        ("/plane/", "#preview", "The scene has lately had"),
        ("/lexicon/candidates/", "#candidates", "Approve"),
    ]:
        page.goto(installation.url + address)
        expect(page.locator(part)).to_contain_text(text)
    assert "Traceback" not in installation.log and "broker" not in installation.log

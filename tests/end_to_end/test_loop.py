"""The real processes, from `start` to Ctrl-C."""

import json
import os
import re
import signal
import socket
import stat
import subprocess

from playwright.sync_api import expect

from benchmarks.servers import free_port, wait_for
from tests.installation import is_running


def scored(site, message_id):
    return wait_for(lambda: (message := site.message(message_id))["status"] != "pending" and message)


def score_later(site, text):
    status, accepted = site.call("/api/v1/messages", {"text": text})
    assert status == 202
    return scored(site, accepted["id"])


def test_a_message_goes_from_the_api_to_the_queue_to_a_decision_to_a_sample(installation, page):
    site = installation
    site.start()
    site.sign_in(page)

    page.goto(f"{site.url}/admin/lexicon/entry/add/")
    page.fill("[name=word]", "翡翠手镯")
    page.select_option("[name=category]", "advert")
    page.click("[name=_save]")
    wait_for(lambda: site.moderate("翡翠手镯", store=False)["hits"])
    message = wait_for(lambda: (found := score_later(site, "<b>特价</b>翡*翠手鐲"))["hits"] and found)
    assert message["status"] == "in_review"

    page.goto(f"{site.url}/queue/")
    expect(page.locator("mark.hit").first).to_have_text("翡*翠手鐲")
    page.get_by_role("button", name="Block").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert wait_for(lambda: site.message(message["id"])["decision"])["action"] == "block"

    page.goto(f"{site.url}/admin/moderation/sample/")
    expect(page.locator("#result_list tbody tr")).to_contain_text([re.compile(r"<b>特价</b>翡\*翠手鐲\s+Spam")])
    assert site.moderate("<b>特价</b>翡*翠手鐲")["decided_by"] == "reviewer"

    children = site.children()
    site.stop()
    assert (site.process.returncode, "Traceback" in site.log) == (0, False)
    wait_for(lambda: not any(map(is_running, children)), 5)


def test_start_is_safe_restarts_a_child_and_loses_nothing_to_kill_9(installation):
    site = installation

    def try_curl(printed):
        line = re.search(r"curl .*", printed)[0]
        return json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)

    assert try_curl(site.start())["hits"][0]["word"] == "香烟"
    for private in ["secret_key", "example_key"] + ["menshen.sqlite3"] * ("DATABASE_URL" not in site.env):
        assert stat.S_IMODE((site.home / private).stat().st_mode) == 0o600
    assert "already running" in site.run("start", "--port", free_port(), check=False).stderr

    os.kill(site.child("worker scoring"), signal.SIGKILL)
    assert score_later(site, "低价香烟")["action"] == "review"

    os.kill(site.child("worker scoring"), signal.SIGSTOP)
    accepted = site.call("/api/v1/messages", {"text": "代开发票"})[1]
    site.kill_everything()
    for wake_up in (site.home / "broker").iterdir():
        wake_up.unlink()
    printed = site.start()
    assert scored(site, accepted["id"])["hits"]
    assert site.password not in printed
    assert try_curl(printed)["action"] == "review"

    children = site.children()
    site.process.kill()  # its children end with it
    wait_for(lambda: not any(map(is_running, children)), 10)


def test_a_wrong_setup_gets_one_clear_line(installation):
    def complaint(*arguments):
        done = installation.run(*arguments, check=False)
        assert done.returncode
        [line] = done.stderr.splitlines()
        return line

    assert "migrate" in complaint("create_api_key", "app")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in complaint("start", "--port", taken.getsockname()[1])
    installation.env["MENSHEN_NIGHTLY_HOUR"] = "25"
    assert "MENSHEN_NIGHTLY_HOUR" in complaint("migrate")

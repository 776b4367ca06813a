"""The real processes, from `start` to Ctrl-C."""

import json
import re
import socket
import stat
import subprocess

from benchmarks.servers import free_port, wait_for
from tests.installation import is_running


def test_start_is_safe_restarts_a_child_and_loses_nothing_to_kill_9(installation):
    site = installation

    def try_curl(printed):
        line = re.search(r"curl .*", printed)[0]
        return json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)

    (site.folder / "lexicon").mkdir()  # a user's own, in the folder that `start` runs in
    (site.folder / "lexicon/__init__.py").touch()
    assert try_curl(site.start())["hits"][0]["word"] == "香烟"
    for private in ["secret_key", "example_key"] + ["menshen.sqlite3"] * ("DATABASE_URL" not in site.env):
        assert stat.S_IMODE((site.home / private).stat().st_mode) == 0o600
    assert "already running" in site.run("start", "--port", free_port(), check=False).stderr

    site.child("worker scoring").kill()
    assert site.score_later("低价香烟")["action"] == "review"

    site.child("worker scoring").suspend()
    accepted = site.call("/api/v1/messages", {"text": "代开发票"})[1]
    site.kill_everything()
    for wake_up in (site.home / "broker").iterdir():
        wake_up.unlink()
    printed = site.start()
    assert site.scored(accepted["id"])["hits"]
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

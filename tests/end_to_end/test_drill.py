import subprocess
import sys
from types import SimpleNamespace

import pytest
from django.conf import settings

from benchmarks.drill import audit
from benchmarks.drill.__main__ import UNSHARE
from benchmarks.drill.traffic import BANNED
from tests.conftest import need_program
from tests.installation import ROOT


@pytest.mark.alone
@pytest.mark.only_on("sqlite", "postgres")
def test_a_short_fault_drill_keeps_every_promise():
    mode = "scaled" if settings.TEST_DATABASE == "postgres" else "embedded"
    need_program("unshare")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace, for a disk to fill")
    options = ["--full-disk", "--messages=2000", "--senders=1", "--minutes=6", f"--tables={settings.SHARED_CACHE}"]
    command = [sys.executable, "-m", "benchmarks.drill", "faults", mode, *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-5000:]
    assert "fill disk × 1" in done.stdout
    assert "kept: Every acknowledged message is stored once" in done.stdout


def test_the_audit_notices_each_kind_of_loss(api):
    answers = {
        "lost": {"id": "0" * 32},
        "changed": {**api.moderate("你好", client_id="changed"), "action": "block"},
        "passed": api.moderate(BANNED, client_id="passed"),
        "unscored": {**api.send("/api/v1/messages", {"text": "好", "client_id": "unscored"}).json(), "asynchronous": 1},
    }
    traffic = SimpleNamespace(answers=answers, decisions={answers["passed"]["id"]: "block"})
    findings = [*audit.audit_verdicts(traffic), *audit.audit_decisions(traffic), *audit.audit_webhooks(traffic, [])]
    assert [breaches for _, breaches in findings] == [2, 1, 1, 1, 1, 2]

import subprocess
import sys

import pytest
from django.conf import settings

from benchmarks.drill.__main__ import UNSHARE
from tests.conftest import need_program
from tests.installation import ROOT


@pytest.mark.alone
@pytest.mark.only_on("sqlite", "postgres")
def test_a_short_fault_drill_keeps_every_promise():
    mode = "embedded"
    if settings.TEST_DATABASE == "postgres":
        mode = "scaled"
        need_program("postgres"), need_program("redis-server")
    need_program("unshare")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace, for a disk to fill")
    options = [mode, "--full-disk", "--messages=2000", "--minutes=6", f"--tables={settings.SHARED_CACHE}"]
    command = [sys.executable, "-m", "benchmarks.drill", "faults", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-5000:]
    assert "fill disk × 1" in done.stdout
    assert "kept: Every acknowledged message is stored once" in done.stdout

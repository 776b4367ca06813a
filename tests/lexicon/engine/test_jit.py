import os
import subprocess
import sys
from pathlib import Path

import pytest

import lexicon

CALLER = """
import numpy as np
from callee import step
from lexicon.engine.jit import kernel

@kernel
def total(size):
    return np.full(size, step()).argmax() + size * step()
"""
CALLEE = """
from lexicon.engine.jit import inner

@inner
def step():
    return {}
"""
REPORT = "import sys, caller; print(caller.total(3), 'numba.np.linalg' in sys.modules)"


@pytest.fixture
def run(tmp_path):
    """Calls a kernel in a new process. Gives its result, and whether the compiler was imported."""
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    env = os.environ | {"PYTHONPATH": str(Path(lexicon.__file__).parents[1]), "NUMBA_CACHE_DIR": str(tmp_path / "code")}
    return lambda: subprocess.check_output([sys.executable, "-c", REPORT], cwd=tmp_path, env=env, text=True).split()


def test_kernel_is_compiled_only_when_new_damaged_or_stale(run, tmp_path):
    assert run() == ["6", "True"]
    assert run() == ["6", "False"]

    [code] = tmp_path.glob("code/*/*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert run() == ["6", "True"]

    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run() == ["30", "True"]

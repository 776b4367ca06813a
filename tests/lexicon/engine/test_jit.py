import os
import subprocess
import sys
from pathlib import Path

import pytest

import lexicon

CALLER = """
import numpy as np
from engine.kernels.callee import step
from lexicon.engine.jit import kernel

@kernel
def total(size):
    return np.full(size, step()).argmax() + size * step()
"""
CALLEE = """
from engine.constants import FACTOR
from lexicon.engine.jit import inner

@inner
def step():
    return {} * FACTOR
"""
REPORT = "import sys; from engine.kernels.caller import total; print(total(3), 'numba.np.linalg' in sys.modules)"


@pytest.fixture
def run(tmp_path):
    """Calls a kernel in a new process. Gives its result, and whether the compiler was imported."""
    (tmp_path / "engine/kernels").mkdir(parents=True)
    (tmp_path / "engine/constants.py").write_text("FACTOR = 1")
    (tmp_path / "engine/kernels/caller.py").write_text(CALLER)
    (tmp_path / "engine/kernels/callee.py").write_text(CALLEE.format(2))
    env = os.environ | {"PYTHONPATH": str(Path(lexicon.__file__).parents[1]), "NUMBA_CACHE_DIR": str(tmp_path / "code")}
    return lambda: subprocess.check_output([sys.executable, "-Bc", REPORT], cwd=tmp_path, env=env, text=True).split()


def test_kernel_is_compiled_only_when_new_damaged_or_stale(run, tmp_path):
    assert run() == ["6", "True"]
    assert run() == ["6", "False"]

    [code] = tmp_path.glob("code/*/*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert run() == ["6", "True"]

    (tmp_path / "engine/kernels/callee.py").write_text(CALLEE.format(10))
    assert run() == ["30", "True"]


def test_code_from_before_an_upgrade_is_neither_used_nor_kept(run, tmp_path):
    run()
    [index] = tmp_path.glob("code/*/*.nbi")
    index.with_name("caller.renamed-7.py314.1.nbc").touch()
    (tmp_path / "engine/constants.py").write_text("FACTOR = 7")
    assert run() == ["42", "True"]
    assert sorted(file.suffix for file in index.parent.iterdir()) == [".nbc", ".nbi"]

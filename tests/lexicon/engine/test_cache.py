import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from lexicon.engine import cache


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """The tables built so far, with `tmp_path / "cache"` as the folder."""
    names = []

    def build(name):
        names.append(name)
        return {"numbers": np.arange(1000)}

    monkeypatch.setattr(cache, "_build", build)
    monkeypatch.setattr(cache, "_builder", None)
    monkeypatch.setattr(cache, "_folder", tmp_path / "cache")
    return names


@pytest.fixture
def load_in_new_process(monkeypatch):
    def load():
        monkeypatch.setattr(cache, "_loaded", {})
        assert cache.load_tables("sample")["numbers"].tolist() == list(range(1000))

    return load


def test_tables_are_built_once(builds, load_in_new_process, tmp_path):
    load_in_new_process()
    load_in_new_process()
    assert builds == ["sample"]
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["sample.npz"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-50], lambda data: data[:4000] + b"\xff" + data[4001:]],
    ids=["empty", "cut short", "one byte"],
)
def test_damaged_file_is_rebuilt(builds, load_in_new_process, tmp_path, damage):
    load_in_new_process()
    path = tmp_path / "cache/sample.npz"
    path.write_bytes(damage(path.read_bytes()))
    load_in_new_process()
    load_in_new_process()
    assert len(builds) == 2


def test_tables_of_other_versions_are_rebuilt(builds, load_in_new_process, monkeypatch):
    load_in_new_process()
    monkeypatch.setattr(cache, "_fingerprint", lambda: "newer")
    load_in_new_process()
    assert len(builds) == 2


def test_unwritable_folder_is_reported_and_does_no_harm(builds, load_in_new_process, tmp_path, caplog):
    (tmp_path / "cache").touch()
    load_in_new_process()
    assert "Cannot keep" in caplog.text


def test_nothing_is_written_without_a_folder(builds, load_in_new_process, tmp_path):
    cache.use_cache_folder(None)
    load_in_new_process()
    assert not any(tmp_path.iterdir())


def test_builder_runs_only_for_what_is_missing_and_once_for_all_who_wait(builds, monkeypatch, tmp_path):
    made, runs = tmp_path / "made", []

    def builder():
        runs.append(1)
        time.sleep(0.05)
        made.write_text("code")

    def read():
        return made.read_text() if made.exists() else None

    monkeypatch.setattr(cache, "_builder", builder)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cache.read_or_have_built, [read] * 8)) == ["code"] * 8
    assert len(runs) == 1


def test_builder_that_fails_is_not_asked_again(builds, load_in_new_process, monkeypatch, tmp_path):
    runs = []
    monkeypatch.setattr(cache, "_builder", lambda: runs.append(1))
    load_in_new_process()
    (tmp_path / "cache/sample.npz").unlink()
    load_in_new_process()
    assert (len(runs), len(builds)) == (1, 2)


def test_tables_just_built_need_no_other_kernels_than_stored_ones(builds, monkeypatch):
    record = np.dtype([("symbol", "u4"), ("category", "u1")], align=True)
    monkeypatch.setattr(cache, "_build", lambda name: {"records": np.zeros(3, record)})
    types = []
    for _ in range(2):
        monkeypatch.setattr(cache, "_loaded", {})
        types.append(numba.typeof(cache.load_tables("sample")["records"]))
    assert types[0] == types[1]

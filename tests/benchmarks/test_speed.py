import gzip
import json
import subprocess
import sys

import pytest
from django.conf import settings

from benchmarks.corpora import enlarged
from benchmarks.speed.costs import Cost, Row, time_command
from benchmarks.speed.inputs import UNPROFILED_CORPUS
from benchmarks.speed.table import Table
from tests.corpus import labelled
from tests.installation import ROOT


def read_table(markdown):
    header, _, *rows = (line.strip("| ").split(" | ") for line in markdown.splitlines() if line.startswith("|"))
    return {(row[0], row[1]): dict(zip(header, row, strict=True)) for row in rows}


@pytest.mark.only_on("sqlite")
def test_the_command_times_the_pipeline_through_each_interface(tmp_path):
    corpus, kept = tmp_path / "data/messages/spam_zh", tmp_path / "kept"
    corpus.mkdir(parents=True)
    for seed, split in enumerate(("train", "test")):
        lines = "".join(json.dumps(row) + "\n" for row in labelled(400, 600, seed))
        (corpus / f"{split}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    corpus.with_name(UNPROFILED_CORPUS).symlink_to(corpus)
    kept.mkdir()
    (kept / "cache").symlink_to(settings.SHARED_CACHE)

    options = [tmp_path / "data", "--keep", kept, "--sizes", "small", "--features", "pipeline"]
    done = subprocess.run([sys.executable, "-m", "benchmarks", *options], cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    rows = read_table(done.stdout)
    assert {interface.partition(",")[0] for _, interface in rows} == {"library", "`scan`", "HTTP", "async"}
    assert all(row["Small"].endswith(" MB") and row["Small"] in done.stderr for row in rows.values())
    assert rows["pipeline", "HTTP, one text"]["Fastest peer"].startswith("a bare DRF view")


def test_the_table_shows_growth_and_the_fastest_peer_that_is_installed(tmp_path):
    def cost(cpu, megabytes=100):
        return Cost(cpu, cpu, 0.25, megabytes)

    first_run = Table(tmp_path / "rows", ["match", "score"])
    first_run.add("score", "usual", Row("library", "text", cost(1e-5), {"absent": None}))
    first_run.add("match", "usual", Row("library", "text", cost(9)))
    table = Table(tmp_path / "rows", ["match", "score"])
    table.add("match", "usual", Row("library", "text", cost(2e-6), {"slow": cost(1), "fast": cost(1e-6), "no": None}))
    table.add("match", "10x", Row("library", "text", cost(6e-6, 150), {"fast": cost(1.2e-5)}))

    match, score = read_table(table.markdown()).values()
    assert match["Usual"] == "2.0 µs / 250 ms / 100 MB"
    assert (match["Growth: CPU, memory"], match["Units a second"]) == ("×3.0, ×1.5", "500,000")
    assert (match["Fastest peer"], match["Lead"]) == ("fast", "0.5 / 2.0")
    assert score["10x"] == score["Growth: CPU, memory"] == score["Fastest peer"] == "—"


def test_a_command_has_its_own_peak_and_a_failure_is_no_figure():
    ballast = b"x" * 200 * 2**20
    cost = time_command([sys.executable, "-c", "import time; kept = b'x' * 50 * 2**20; time.sleep(0.5)"])
    assert 50 < cost.megabytes < len(ballast) / 2**20
    with pytest.raises(subprocess.CalledProcessError):
        time_command([sys.executable, "-c", "raise SystemExit(3)"])


def test_an_enlarged_corpus_has_new_texts():
    rows = labelled(20, 30)
    more = enlarged(rows, 500)
    assert more[:50] == rows and len(more) == 500
    assert len({row["text"] for row in more}) > 490
    assert enlarged(rows, 10) == rows[:10]

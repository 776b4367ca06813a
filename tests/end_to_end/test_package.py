"""The wheel and the sdist: what they hold, and the main job from an installation outside the checkout."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.servers import wait_for
from tests.corpus import CLEAR_HAM, CLEAR_SPAM, labelled, write_jsonl
from tests.installation import ROOT

pytestmark = pytest.mark.only_on("sqlite")

PACKAGES = ("classifier", "lexicon", "menshen", "moderation")


def uv(*arguments, check=True):
    command = [sys.executable, "-m", "uv", "--no-python-downloads", "--system-certs", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def dist(request, tmp_path_factory):
    """A folder with the sdist, and the wheel that was built from it."""
    if not request.config.option.everything:
        pytest.skip("downloads the package's dependencies, so it needs --everything")
    folder = tmp_path_factory.mktemp("dist")
    uv("build", ROOT, "--out-dir", folder, "--python", sys.executable)
    return folder


def source_files():
    return set(subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1])


def test_the_sdist_holds_the_source_and_nothing_else(dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        assert {name.partition("/")[2] for name in sdist.getnames()} == source_files() | {"PKG-INFO"}


def test_the_wheel_holds_the_product_and_its_licences_and_nothing_else(dist):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        metadata = {name for name in wheel.namelist() if ".dist-info/" in name}
        product = set(wheel.namelist()) - metadata
    templates = {f"menshen/{name}" for name in source_files() if name.startswith("templates/")}
    assert product == {name for name in source_files() if name.split("/")[0] in PACKAGES} | templates
    assert {Path(name).name for name in metadata if "/licenses/" in name} == {"LICENSE", "UNICODE-LICENSE.txt"}


def install_package(requirement, version, folder):
    """The `menshen` program of a new virtual environment."""
    python = uv("python", "find", "--system", "--no-project", version, check=False)
    uv("venv", "--python", python or pytest.skip(f"needs Python {version}"), folder)
    uv("pip", "install", "--python", folder, requirement)
    return folder / "bin/menshen"


def do_the_main_job(site, page):
    # Granian and Celery would import from the current folder, which may hold anything.
    for name in (*PACKAGES, "rest_framework", "sklearn"):
        (site.folder / name).mkdir()
        (site.folder / name / "__init__.py").write_text("raise SystemExit('imported from the current folder')")
    site.env.pop("PYTHONPATH", None)
    site.start()

    statuses = {}
    page.on("response", lambda response: statuses.update({response.url: response.status}))
    site.sign_in(page)
    assert statuses[f"{site.url}/static/menshen/site.css"] == 200
    assert site.moderate("低价香*煙批发")["hits"][0]["word"] == "香烟"

    assert site.score_later("低价香yan批发")["status"] == "in_review"
    page.context.add_cookies([{"name": "django_language", "value": "zh-hans", "url": site.url}])
    page.goto(f"{site.url}/queue/")
    expect(page.get_by_role("heading", name="审核队列").first).to_be_visible()
    expect(page.locator("mark.hit").first).to_contain_text("香")
    assert max(statuses.values()) < 400, statuses

    site.run("import_samples", write_jsonl(site.folder / "samples.jsonl", labelled(200, 300)))
    site.run("train")
    scanned = site.run("scan", "-", stdin=f"{CLEAR_SPAM}\n{CLEAR_HAM}\n").stdout
    spam, ham = (json.loads(line)["score"] for line in scanned.splitlines())
    assert ham < 0.5 < spam
    assert wait_for(lambda: site.moderate(CLEAR_SPAM, store=False)["score"], 300) == pytest.approx(spam)

    site.stop()
    assert site.process.returncode == 0
    assert "Traceback" not in site.log and "current folder" not in site.log


def test_the_first_start_from_a_git_url_on_python_3_15(dist, installation, page, tmp_path):
    installation.program = [install_package(f"git+{ROOT.as_uri()}", "3.15", tmp_path)]
    (installation.home / "cache").unlink()
    do_the_main_job(installation, page)


def test_the_wheel_on_python_3_14(dist, installation, page, tmp_path):
    installation.program = [install_package(next(dist.glob("*.whl")), "3.14", tmp_path)]
    # The test above compiles from nothing. This one saves a minute: Numba checks that its files fit the source.
    for package in PACKAGES:
        for compiled in (ROOT / package).rglob("*.py314*.nb[ic]"):
            copy = tmp_path / "lib/python3.14/site-packages" / compiled.relative_to(ROOT)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(compiled, copy)
    do_the_main_job(installation, page)

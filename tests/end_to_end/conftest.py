import pytest

from benchmarks.servers import wait_for
from tests.installation import is_running


@pytest.fixture(scope="module")
def site(install):
    """One running installation for a file's tests. In the end, Ctrl-C must stop all of it cleanly."""
    with install(MENSHEN_WEBHOOK_NETWORKS="127.0.0.1") as site:
        site.start()
        yield site
        children = site.children()
    assert site.process.returncode == 0
    assert "Traceback" not in site.log
    wait_for(lambda: not any(map(is_running, children)), 10)

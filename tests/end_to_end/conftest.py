import pytest

from tests.installation import Installation


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """One running installation, for the tests that need no particular start."""
    site = Installation(tmp_path_factory.mktemp("site"), MENSHEN_WEBHOOK_NETWORKS="127.0.0.1")
    site.start()
    yield site
    site.stop()
    assert "Traceback" not in site.log

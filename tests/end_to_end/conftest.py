import pytest


@pytest.fixture(scope="package")
def site(install):
    """One running installation, for the tests that need no particular start."""
    with install(MENSHEN_WEBHOOK_NETWORKS="127.0.0.1") as site:
        site.start()
        yield site
    assert "Traceback" not in site.log

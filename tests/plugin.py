"""Which tests run on which database, in what order, and what a skip means."""

import fcntl
from pathlib import Path

import pytest
from django.conf import settings

from benchmarks.servers import Postgres, Redis, find_program

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "install"}


def pytest_addoption(parser):
    parser.addoption(
        "--everything", action="store_true", help="also install the package, and fail if a test is skipped"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(*databases): runs on 'sqlite', 'postgres' or both, whatever it uses")
    config.addinivalue_line("markers", "alone: needs every core, so no other test runs meanwhile")


def pytest_cmdline_main(config):
    if settings.TEST_DATABASE == "postgres":
        missing = [server.program for server in (Postgres, Redis) if not find_program(server.program)]
        if missing:
            print(f"SKIPPED every test on PostgreSQL and Redis: needs {' and '.join(missing)}")
            return pytest.ExitCode.TESTS_FAILED if config.option.everything else pytest.ExitCode.OK
    return None


def pytest_report_header():
    return f"database: {settings.TEST_DATABASE}"


def pytest_make_parametrize_id(val, argname):
    """Parallel processes must agree on the tests' names, and the bytes of an archive hold the time of its making."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 100) else None


def databases_of(test):
    """One that touches no database runs once, with SQLite's."""
    if marker := test.get_closest_marker("only_on"):
        return marker.args
    if test.get_closest_marker("django_db") or DATABASE_FIXTURES.intersection(test.fixturenames):
        return "sqlite", "postgres"
    return ("sqlite",)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[test for test in items if settings.TEST_DATABASE not in databases_of(test)])
    items[:] = [test for test in items if settings.TEST_DATABASE in databases_of(test)]
    # A file goes whole to one process. With the slowest first the processes finish together, and then one runs alone.
    slow = {test.path for test in items if "install" in test.fixturenames}
    alone = {test.path for test in items if test.get_closest_marker("alone")}
    items.sort(key=lambda test: (test.path in alone, test.path not in slow, test.path))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if not hasattr(item.config, "workerinput"):
        return (yield)
    # Each parallel process has a temporary folder of its own, inside the one that they share.
    with Path(item.config.option.basetemp).with_name("cores.lock").open("w") as cores:
        fcntl.flock(cores, fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH)
        return (yield)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.everything and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: with --everything, no test may be skipped.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

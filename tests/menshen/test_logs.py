import logging
import subprocess
import sys

import pytest
from django.conf import settings
from django.db import IntegrityError, InternalError, OperationalError
from django.utils.module_loading import import_string

PRIVATE = "私人的话"


def line_for(message, *arguments, error=None):
    formatter = import_string(settings.LOGGING["formatters"]["plain"]["class"])()
    about = error and (type(error), error, error.__traceback__)
    return formatter.format(logging.LogRecord("menshen", logging.ERROR, "", 0, message, arguments, about))


def raised(error, cause=None):
    try:
        raise error from cause
    except Exception as caught:
        return caught


@pytest.mark.parametrize(
    "error",
    [
        KeyError(PRIVATE),
        UnicodeEncodeError("ascii", PRIVATE, 0, 1, "no"),
        IntegrityError(f"duplicate key\nDETAIL: Key (text)=({PRIVATE})"),
        OperationalError(f"could not extend file\nCONTEXT: COPY, line 1: {PRIVATE}"),
    ],
)
def test_an_error_is_named_and_placed_but_its_data_is_left_out(error):
    lines = [
        line_for("failed: %s", error),
        line_for("failed", error=raised(error)),
        line_for("failed", error=raised(RuntimeError(PRIVATE), raised(error))),
        line_for("Task raised: %(exc)s", {"exc": repr(error)}, error=raised(error)),  # as Celery does
    ]
    assert all(type(error).__name__ in line and PRIVATE not in line for line in lines)
    assert "in raised" in lines[1]


def test_what_an_error_says_of_the_machine_is_kept():
    assert "No space left" in line_for("failed: %s", OSError(28, "No space left on device"))
    assert "read-only" in line_for("failed: %s", InternalError("cannot execute UPDATE in a read-only transaction"))


def test_keys_and_passwords_are_masked():
    line = line_for("%s whsec_a+b/c= redis://:hunter2@cache:6379/0", "msk_0123abcd")
    assert line == "… … redis://…@cache:6379/0"


def test_a_thread_that_dies_leaves_no_data_in_the_log():
    script = "import sys, threading, menshen.cli; text = sys.argv.pop(); menshen.cli.main(); "
    script += "threading.Thread(target=int, args=[text]).start()"
    done = subprocess.run([sys.executable, "-c", script, "version", PRIVATE], capture_output=True, encoding="utf-8")
    assert "ValueError" in done.stderr and PRIVATE not in done.stderr

"""The `menshen` console script, which `manage.py` runs too."""

import gc
import os
import sys
import threading
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from menshen.support.logs import log_thread_error
from menshen.support.preflight import explain_failure


def prepare() -> None:
    # Imports and batches make many objects and few cycles; at the default, collecting takes a fifth of the time.
    gc.set_threshold(50_000, 20, 20)
    os.environ["DJANGO_SETTINGS_MODULE"] = "menshen.settings"


def main() -> None:
    prepare()
    try:
        # Django would swallow a settings error and report "unknown command".
        import_module("menshen.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"menshen: {error}")
    threading.excepthook = log_thread_error
    try:
        execute_from_command_line(sys.argv)
    except DatabaseError as error:  # from Django's own commands, such as `migrate`
        sys.exit(f"menshen: {explain_failure(error)}")
    finally:
        gc.freeze()  # or the exit would walk every imported object, which takes a fifth of a short command's time

"""The `menshen` console script, which `manage.py` runs too."""

import gc
import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    # Imports and batches make many objects and few cycles; at the default, collecting takes a fifth of the time.
    gc.set_threshold(50_000, 20, 20)
    os.environ["DJANGO_SETTINGS_MODULE"] = "menshen.settings"
    try:
        # Django would swallow a settings error and report "unknown command".
        import_module("menshen.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"menshen: {error}")
    execute_from_command_line(sys.argv)

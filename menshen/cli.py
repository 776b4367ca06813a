"""The `menshen` console script, which `manage.py` runs too."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "menshen.settings"
    try:
        # Django would swallow a settings error and report "unknown command".
        import_module("menshen.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"menshen: {error}")
    execute_from_command_line(sys.argv)

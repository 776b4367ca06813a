import os
import runpy
import tempfile
from unittest.mock import patch

import pytest

import menshen.settings


@pytest.fixture
def load_settings(tmp_path):
    """The settings that these variables give."""

    def load(**variables):
        variables = {"MENSHEN_HOME": str(tmp_path), **variables}
        with patch.dict(os.environ, variables, clear=True), patch.object(tempfile, "tempdir"):  # the settings move it
            return runpy.run_path(menshen.settings.__file__)

    return load


@pytest.fixture
def https(db, settings, load_settings):
    for name, value in load_settings(MENSHEN_HTTPS="true").items():
        if name.startswith("SECURE_") or name.endswith("_SECURE"):
            setattr(settings, name, value)

import os
import runpy
import tempfile
from unittest.mock import patch

import pytest

from menshen import settings


@pytest.fixture
def load_settings(tmp_path):
    """The settings that these variables give."""

    def load(**variables):
        variables = {"MENSHEN_HOME": str(tmp_path), **variables}
        with patch.dict(os.environ, variables, clear=True), patch.object(tempfile, "tempdir"):  # the settings move it
            return runpy.run_path(settings.__file__)

    return load

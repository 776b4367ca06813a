"""The product's settings in a throwaway data folder, so that tests never touch a real installation."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

SCRATCH = Path(tempfile.mkdtemp(prefix="menshen-tests-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
# The lookup tables take seconds to build, so every test installation shares them.
SHARED_CACHE = Path(__file__).resolve().parents[1] / ".pytest_cache" / "tables"
SHARED_CACHE.mkdir(parents=True, exist_ok=True)
(SCRATCH / "cache").symlink_to(SHARED_CACHE)
os.environ["MENSHEN_HOME"] = str(SCRATCH)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright leaves an event loop running in the tests' thread

from menshen.settings import *  # noqa: E402, F403

TEST_REDIS_URL, REDIS_URL = REDIS_URL, ""  # noqa: F405  (only tests with real workers use Redis)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

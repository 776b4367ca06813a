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

TEST_DATABASE = os.environ.get("TEST_DATABASE", "sqlite")
# The port is a placeholder, until a test needs the database and its server is started.
DATABASE_URLS = {"sqlite": "", "postgres": "postgres://menshen@127.0.0.1:1/menshen"}
if TEST_DATABASE not in DATABASE_URLS:
    raise SystemExit(f"TEST_DATABASE must be sqlite or postgres, not {TEST_DATABASE!r}.")
for name in [name for name in os.environ if name.startswith(("MENSHEN_", "REDIS_URL"))]:
    del os.environ[name]
os.environ["MENSHEN_HOME"] = str(SCRATCH)
os.environ["DATABASE_URL"] = DATABASE_URLS[TEST_DATABASE]
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright leaves an event loop running in the tests' thread

from menshen.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

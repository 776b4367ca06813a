"""The demo is an installation of its own, in a folder inside the data folder."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from django.conf import settings

from menshen.support.errors import Refusal

# Through these it would reach the real installation.
NOT_INHERITED = ("DATABASE_URL", "REDIS_URL", "MENSHEN_SECRET_KEY")


def enter_demo(port: int) -> NoReturn:
    """Make the demo unless it exists, and become its `start`."""
    home = settings.HOME / "demo"
    if not home.exists():
        # It gets its name only when it is whole, so one that was interrupted is never shown.
        with TemporaryDirectory() as scratch:
            draft = Path(scratch, "demo")
            draft.mkdir(mode=0o700)
            (draft / "cache").symlink_to(settings.HOME / "cache")
            if subprocess.run([sys.executable, "-P", "-m", "moderation.demo"], env=_environment(draft)).returncode:
                raise Refusal("The demo could not be made; the reason is above.")
            (draft / "cache").unlink()
            (draft / "cache").symlink_to("../cache")  # the data folder may be moved
            draft.rename(home)
    print(f"This is the demo. To make it afresh, delete {home}", file=sys.stderr, flush=True)
    os.execve(sys.executable, [sys.executable, "-P", "-m", "menshen", "start", f"--port={port}"], _environment(home))


def _environment(home: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
    return {**inherited, "MENSHEN_HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}

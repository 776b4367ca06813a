"""Times the backup of a large site, and then its restore and retention on each database. It changes only copies.

python -m benchmarks DATA_FOLDER --keep FOLDER --sizes 10x --features export    (makes the site)
MENSHEN_HOME=FOLDER/10x/home python -m benchmarks.storage
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
django.setup()

# ruff: noqa: E402  (models need the set-up above)
from benchmarks.servers import Postgres
from benchmarks.speed.costs import Meter, time_command
from moderation.models import DEFAULT_SCENE, Message, Scene
from moderation.services.retention import remove_old_messages

STEPS = 200


def report(name: str, *arguments: object, **environment: str) -> None:
    command = [sys.executable, "-m", "menshen", *arguments]
    cost = time_command(command, env=os.environ | environment | {"TQDM_DISABLE": "1"})
    print(f"{name}: {cost.clock:.0f} s, {cost.cpu:.1f} CPU-s, {cost.megabytes:.0f} MB", flush=True)


def time_retention() -> None:
    Scene.objects.update(retention_days=1)
    before, meter = Message.objects.count(), Meter()
    moments = [time.perf_counter() for _ in islice(remove_old_messages(DEFAULT_SCENE), STEPS)]
    cost, removed = meter.cost(), before - Message.objects.count()
    step = median(end - start for start, end in pairwise(moments))
    print(
        f"  retention: {removed / cost.clock:,.0f} messages a second, {removed / cost.cpu:,.0f} a CPU-second,", end=""
    )
    print(f" {step * 1000:.0f} ms a step")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        file = Path(folder, "backup.zip")
        report("Backup", "backup", file)
        print(f"  {file.stat().st_size / 10**6:.0f} MB on disk", flush=True)
        for name, url in (("PostgreSQL", postgres.new_database()), ("SQLite", "")):
            copy = {"MENSHEN_HOME": str(Path(folder, name)), "DATABASE_URL": url}
            report(f"Restore to {name}", "restore", file, **copy)
            if url:
                report("  backup from there", "backup", Path(folder, "again.zip"), **copy)
            time_command([sys.executable, "-m", __spec__.name, "--in-copy"], env=os.environ | copy, stdout=None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in-copy", action="store_true", help=argparse.SUPPRESS)
    time_retention() if parser.parse_args().in_copy else main()

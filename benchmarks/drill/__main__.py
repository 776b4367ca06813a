import os
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from django.utils.module_loading import import_string

from benchmarks.drill.cluster import MODES, cluster

# A mount namespace of its own, so that the small disk is seen by nothing else and goes when the drill does.
UNSHARE = ["unshare", "--mount", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
# Each is imported by name, since models need the installation to exist: its function, its messages and its purpose.
EXERCISES = {
    "faults": ("script.drill", 100_000, "kill and restart parts under load, and check that nothing is lost"),
    "soak": ("load.soak", 1_000_000, "watch the memory over many messages and 200 lexicon swaps"),
    "capacity": ("load.capacity", 100_000, "measure the CPU and the disk that a message takes"),
}


def read_options() -> Namespace:
    parser = ArgumentParser("python -m benchmarks.drill")
    parser.set_defaults(full_disk=False)
    exercises = parser.add_subparsers(required=True)
    for name, (function, messages, purpose) in EXERCISES.items():
        exercise = exercises.add_parser(name, help=purpose)
        exercise.set_defaults(function=function)
        exercise.add_argument("mode", choices=MODES)
        if name == "faults":
            exercise.add_argument("--full-disk", action="store_true", help="run on a 1 GB tmpfs, and fill it once")
            exercise.add_argument("--senders", type=int, default=4, help="clients at a time (default: %(default)s)")
        else:
            exercise.add_argument("data", type=Path, metavar="DATA")
        exercise.add_argument("--messages", type=int, default=messages, help="default: %(default)s")
        exercise.add_argument("--minutes", type=int, default=15, help="fail after so long (default: %(default)s)")
        exercise.add_argument("--tables", type=Path, help="another installation's cache folder, to save building one")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    if options.full_disk and not os.environ.get("DRILL_UNSHARED"):
        os.execvpe(UNSHARE[0], [*UNSHARE, *sys.orig_argv], {**os.environ, "DRILL_UNSHARED": "1"})
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"The drill did not end in {options.minutes} minutes."))
    signal.alarm(options.minutes * 60)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="menshen-drill-", dir="/tmp")))
        log = Path(stack.enter_context(TemporaryDirectory()), "log")
        log.touch()
        stack.callback(lambda: sys.stderr.write(log.read_text(errors="replace")))
        if options.full_disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", folder], check=True)
            stack.callback(lambda: subprocess.run(["umount", "--lazy", folder]))
        if options.tables:
            (folder / "home").mkdir(mode=0o700)
            (folder / "home" / "cache").symlink_to(options.tables.resolve())
        site = stack.enter_context(cluster(options.mode, folder, log))
        findings = list(import_string(f"benchmarks.drill.{options.function}")(site, options))
    for promise, breaches in findings:
        print(f"BROKEN {breaches:,} times:" if breaches else "kept:", promise)
    sys.exit(any(breaches for _, breaches in findings))


if __name__ == "__main__":
    main()

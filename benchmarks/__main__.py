"""Time each feature through each interface, at three sizes, beside its fastest peer. It needs Linux.

Rows go to stderr as they finish. The table, in Markdown, goes to stdout at the end or when the run is cut off.
"""

import argparse
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.servers import Postgres, Redis
from benchmarks.speed import exports, judging, learning, mail, pages, starting
from benchmarks.speed.costs import Row
from benchmarks.speed.inputs import SIZES, TENFOLD
from benchmarks.speed.site import Site
from benchmarks.speed.table import Table

# In the order of the run: learning comes before the site has mail and traffic, and `start` wakes the nightly work.
FEATURES: dict[str, Callable[[Site], Iterator[Row]]] = {
    "import": learning.importing,
    "train": learning.training,
    "mine": learning.mining,
    "backtest": learning.backtesting,
    "match": judging.matching,
    "score": judging.scoring,
    "pipeline": judging.pipeline,
    "export": exports.exporting,
    "pages": pages.pages,
    "queue": pages.queue,
    "mail": mail.filtering,
    "start": starting.starting,
    "hostile": judging.hostile,
}
# At ten times the size these take minutes on one core, so they run on a second one while the model trains.
BESIDE_TRAINING = ("mine", "backtest")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--features", nargs="*", choices=FEATURES, default=FEATURES, help="default: all")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES, help="default: all")
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument(
        "--postgres", action="store_true", help="use throwaway PostgreSQL and Redis servers, whose CPU is not counted"
    )
    storage.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="keep the sites and the rows there, so that a later run adds to the table. It does not repeat, or time"
        " again, the imports and the training that made a site",
    )
    return parser.parse_args()


def run(features: list[str], site: Site, table: Table) -> list[str]:
    """Those that failed. A failure costs only that feature's remaining rows."""
    failed = []
    for feature in features:
        started = time.monotonic()
        try:
            for row in FEATURES[feature](site):
                print(table.add(feature, site.size.name, row), file=sys.stderr)
        except Exception:
            traceback.print_exc()
            failed.append(f"{feature} ({site.size.name})")
        print(f"[{site.size.name}] {feature} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return failed


def run_on_two_cores(features: list[str], site: Site, table: Table) -> list[str]:
    after = features.index("train") + 1
    failed = run(features[: after - 1], site, table)
    site.import_samples()
    with ThreadPoolExecutor(1) as second_core:
        beside = second_core.submit(run, [name for name in features if name in BESIDE_TRAINING], site, table)
        failed += run(["train"], site, table) + beside.result()
    return failed + run([name for name in features[after:] if name not in BESIDE_TRAINING], site, table)


def main() -> None:
    options, failed = read_options(), []
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        (folder / "cache").mkdir(parents=True, exist_ok=True)
        table = Table(folder / "rows.jsonl", list(FEATURES))
        stack.callback(lambda: print(table.markdown()))
        servers = (stack.enter_context(Postgres()), stack.enter_context(Redis())) if options.postgres else None
        features = [name for name in FEATURES if name in options.features]
        for size in (size for name, size in SIZES.items() if name in options.sizes):
            runner = run_on_two_cores if size == TENFOLD and "train" in features else run
            failed += runner(features, Site(folder, size, options.data, servers), table)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()

"""What the management commands share. Results go to stdout; progress and logs go to stderr."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError
from tqdm import tqdm

from menshen.support.errors import Refusal
from menshen.support.preflight import explain_failure


class Command(BaseCommand):
    """Reports what a user can mend as one line, not as a traceback."""

    requires_system_checks: list[str] = []
    user_errors: tuple[type[Exception], ...] = (Refusal,)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except self.user_errors as error:
            raise CommandError(str(error)) from error
        except DatabaseError as error:
            raise CommandError(explain_failure(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except BrokenPipeError:
            # The reader left, as `head` does. Python would fail again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None


def leave_current_folder() -> None:
    """Granian and Celery import from the current folder, where a user's own `lexicon/` would take the place of ours."""
    os.environ["MENSHEN_HOME"] = str(settings.HOME)  # it may have been relative, and child processes read it again
    os.chdir(settings.HOME)


def progress_bar(description: str, total: float | None, **options: Any) -> tqdm:
    """A bar that redraws rarely when stderr is a log."""
    return tqdm(desc=description, total=total, mininterval=0.1 if sys.stderr.isatty() else 5, **options)


@contextmanager
def stage_bar(description: str) -> Iterator[Callable[[float, str], None]]:
    """A bar for work that reports the fraction done and its stage."""
    with progress_bar(description, 1.0, delay=0.2, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:

        def advance(fraction: float, stage: str) -> None:
            bar.set_postfix_str(stage, refresh=False)
            bar.update(fraction - bar.n)

        yield advance


def add_address_arguments(parser: ArgumentParser, *, port: int) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=port_number, default=port, help="default: %(default)s")


def port_number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)

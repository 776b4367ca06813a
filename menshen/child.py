"""The entry point of a supervised process: a management command that ends when its supervisor does."""

import os
import signal
import threading

from menshen.cli import main


def end_with_supervisor(lifeline: int) -> None:
    # Only the supervisor holds the other end, so this returns however it dies, kill -9 included.
    os.read(lifeline, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_supervisor, args=[os.dup(0)], daemon=True).start()
    main()

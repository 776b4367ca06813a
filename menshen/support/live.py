"""A value built from the database, such as the automaton, that each process keeps up to date."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from menshen.support.memory import release_free_memory

logger = logging.getLogger(__name__)
CHECK_SECONDS = 0.5


class Live[Pointer, Value]:
    """`read_pointer` is a cheap query; `build` runs only when its answer changes."""

    def __init__(self, name: str, read_pointer: Callable[[], Pointer], build: Callable[[Pointer], Value]) -> None:
        self._name = name
        self._read_pointer = read_pointer
        self._build = build
        self._building = threading.Lock()
        self._current: tuple[Pointer, Value] | None = None
        self._followed = False

    def get(self) -> Value:
        """The value as of the last check, or as of now in a process that does not `follow` it."""
        if self._followed and self._current:
            return self._current[1]
        return self.refresh()

    def refresh(self) -> Value:
        with self._building:
            pointer = self._read_pointer()
            if self._current is None or self._current[0] != pointer:
                self._current = (pointer, self._build(pointer))
                release_free_memory()
            return self._current[1]

    def follow(self) -> None:
        """From now on, check and rebuild in the background, off the path of requests."""
        if not self._followed:
            self.refresh()
            self._followed = True
            threading.Thread(target=self._keep_fresh, name=f"live {self._name}", daemon=True).start()

    def _keep_fresh(self) -> None:
        failing = False
        while True:
            time.sleep(CHECK_SECONDS)
            try:
                self.refresh()
                failing = False
            except Exception as error:
                if not failing:
                    logger.error("Could not refresh the %s; the previous one keeps serving: %s", self._name, error)
                failing = True
                connection.close()
                time.sleep(CHECK_SECONDS)

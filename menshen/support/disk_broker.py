"""Celery's filesystem transport, made safe for a reader and a writer that meet."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # Fan-out needs binding files, which race in the same way, and no task here uses it.
    supports_fanout = False

    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        # kombu writes in place and reads without the lock, so a worker could read half a message and die.
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        except OSError:  # a full disk
            draft.unlink(missing_ok=True)
            raise


class Transport(filesystem.Transport):
    Channel = Channel

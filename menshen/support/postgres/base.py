"""Django's PostgreSQL backend, without the round trip that checks the connection before each request."""

import select

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def is_usable(self) -> bool:
        return self._is_quiet() or super().is_usable()

    def _is_quiet(self) -> bool:
        """A server that ends an idle connection leaves something to read, and so do keepalives that fail."""
        if self.connection is None or self.connection.closed or self.errors_occurred:
            return False
        events = select.poll()
        events.register(self.connection, select.POLLIN)
        return not events.poll(0)

"""Django's PostgreSQL backend, with an end to every wait and no round trip to check the connection."""

import select
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.abc import RV, PQGen

SILENCE_SECONDS = 5
SESSION_DEFAULTS = {
    # Left alone, the server keeps the locks of a host that died in a transaction for two hours.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "2",
    "tcp_keepalives_count": "5",
    "lock_timeout": "60s",  # as on SQLite
}


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        link = super().get_new_connection(conn_params)
        wait = link.wait
        link.wait = lambda exchange, *args, **kwargs: wait(_watched(exchange, link, conn_params), *args, **kwargs)
        return link

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(
            "SELECT set_config(name, wanted, false) FROM unnest(%s::text[], %s::text[]) AS ours (name, wanted)"
            " JOIN pg_settings USING (name) WHERE source = 'default'",
            [list(SESSION_DEFAULTS), list(SESSION_DEFAULTS.values())],
        )

    def is_usable(self) -> bool:
        return self._is_quiet() or super().is_usable()

    def _is_quiet(self) -> bool:
        """A server that ends an idle connection leaves something to read, and so do keepalives that fail."""
        if self.connection is None or self.connection.closed or self.errors_occurred:
            return False
        events = select.poll()
        events.register(self.connection, select.POLLIN)
        return not events.poll(0)


def _watched(exchange: PQGen[RV], link: psycopg.Connection, parameters: dict[str, Any]) -> PQGen[RV]:
    """The exchange, given up if the server is frozen. Its host still answers TCP then, so keepalives see nothing."""
    try:
        awaited, heard_at = next(exchange), time.monotonic()
        while True:
            if ready := (yield awaited):  # psycopg also resumes it, with nothing ready, ten times a second
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > SILENCE_SECONDS:
                if _is_frozen(parameters):
                    link.close()
                    raise psycopg.OperationalError("the server answers neither this query nor a new connection")
                heard_at = time.monotonic()
            awaited = exchange.send(ready)
    except StopIteration as end:
        return end.value


def _is_frozen(parameters: dict[str, Any]) -> bool:
    """A server that is only busy with a slow query still takes a connection, or refuses it."""
    try:
        psycopg.connect(**parameters).close()
    except psycopg.OperationalError as error:
        return isinstance(error, psycopg.errors.ConnectionTimeout)
    return False

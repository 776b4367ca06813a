"""Settings that only the servers behind them can judge, checked before a long-lived process starts."""

import logging
import os

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from menshen.support.errors import Refusal

logger = logging.getLogger(__name__)
NOT_MIGRATED = "The database is not set up for this version. Run the `migrate` command first."
WEB_CONNECTION = "menshen web"
CONNECTIONS_OF_WEB_PROCESS = 12  # 8 for requests, 3 that follow versions and keys, 1 that reports
CONNECTIONS_OF_WORKERS = 25


def check_servers(*, web: bool = False) -> None:
    """Raise `Refusal` unless this process can work. It leaves no connection open, so the caller may fork."""
    try:
        if problem := _database_problem():
            raise Refusal(problem)
        if web and connection.vendor == "postgresql":
            _check_shared_key()
            _check_connection_limit()
    finally:
        connection.close()
    if settings.REDIS_URL:
        _check_redis()


def explain_failure(error: DatabaseError) -> str:
    return _database_problem() or f"The database failed: {error}"


def is_migrated() -> bool:
    migrations = MigrationExecutor(connection)
    return not migrations.migration_plan(migrations.loader.graph.leaf_nodes())


def _database_problem() -> str | None:
    try:
        return None if is_migrated() else NOT_MIGRATED
    except DatabaseError as error:
        setting = "DATABASE_URL" if connection.vendor == "postgresql" else "MENSHEN_HOME"
        return f"The database of {setting} cannot be used: {' '.join(str(error).split())}"


def _check_shared_key() -> None:
    """Web servers name their connections after their secret key, and so see one that has another."""
    name = f"{WEB_CONNECTION} {salted_hmac(WEB_CONNECTION, '', algorithm='sha256').hexdigest()[:8]}"
    os.environ["PGAPPNAME"] = name
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND starts_with(application_name, %s) AND application_name <> %s",
            [WEB_CONNECTION, name],
        )
        if not cursor.fetchone():
            return
    problem = "Another web server on this database has another secret key. Give all the same MENSHEN_SECRET_KEY."
    if settings.SECRET_KEY_IS_GENERATED:
        raise Refusal(problem)
    logger.warning(problem)  # as it must be while a new key is rolled out


def _check_connection_limit() -> None:
    """Threads connect as they are needed, so too low a limit would first show under load, as 503s."""
    with connection.cursor() as cursor:
        (limit,) = cursor.execute("SELECT current_setting('max_connections')::int").fetchone()
    needed = settings.WEB_WORKERS * CONNECTIONS_OF_WEB_PROCESS + CONNECTIONS_OF_WORKERS
    if needed > limit:
        problem = "With MENSHEN_WEB_WORKERS=%s, Menshen may need %s connections, but max_connections is %s."
        logger.warning(problem, settings.WEB_WORKERS, needed, limit)  # no refusal: a pooler may stand between


def _check_redis() -> None:
    import redis  # noqa: PLC0415  (most commands never need it)

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as client:
            client.ping()
    except (redis.AuthenticationError, TypeError, ValueError) as error:  # the last two for an option in the URL
        raise Refusal(f"REDIS_URL cannot be used: {error}") from None
    except redis.RedisError as error:
        logger.warning("The Redis of REDIS_URL does not answer, so queued work waits until it does: %s", error)

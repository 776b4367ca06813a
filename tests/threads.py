"""Work on the database from several threads at once."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection


class DatabaseThreads(ThreadPoolExecutor):
    """Each job closes its connection, which would otherwise outlive the test."""

    def submit(self, work, /, *arguments):
        def job():
            try:
                return work(*arguments)
            finally:
                connection.close()

        return super().submit(job)


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        return cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone()

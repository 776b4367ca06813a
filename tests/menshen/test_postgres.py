from contextlib import closing

import pytest
from django.db import connection

pytestmark = pytest.mark.only_on("postgres")


def serve_request(link):
    """The id of the server's process."""
    link.close_if_unusable_or_obsolete()  # as Django does when a request starts
    with link.cursor() as cursor:
        return cursor.execute("SELECT pg_backend_pid()").fetchone()[0]


def test_a_connection_is_kept_until_the_server_ends_it_and_no_request_fails(db):
    with closing(connection.copy()) as link, connection.cursor() as cursor:
        first = serve_request(link)
        assert serve_request(link) == first
        cursor.execute("SELECT pg_terminate_backend(%s, 20000)", [first])
        assert serve_request(link) != first


def test_the_check_sends_no_query(db):
    with closing(connection.copy()) as link, connection.cursor() as cursor:
        process = serve_request(link)
        assert link.is_usable()
        cursor.execute("SELECT query FROM pg_stat_activity WHERE pid = %s", [process])
        assert cursor.fetchone() == ("SELECT pg_backend_pid()",)

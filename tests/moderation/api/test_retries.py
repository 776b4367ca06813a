import pytest
from django.db import connection

from moderation.api.messages import MAX_BATCH_ITEMS
from tests.conftest import Api


def send(api, numbers):
    items = [{"text": f"你好{number}", "client_id": f"post-{number}"} for number in numbers]
    return [answer["id"] for answer in api.send("/api/v1/moderate/batch", {"items": items}).json()["results"]]


def messages_read():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'moderation_message'"
        )
        return cursor.fetchone()[0]


def test_the_largest_batch_can_be_sent_again(api):
    assert send(api, range(MAX_BATCH_ITEMS)) == send(api, range(MAX_BATCH_ITEMS))


@pytest.mark.only_on("postgres")
def test_a_client_that_is_newer_than_the_statistics_has_its_retries_found_by_the_index(api):
    for start in range(0, 2000, 100):
        send(api, range(start, start + 100))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE moderation_message")
    newcomer = Api("newcomer")
    ids = [pk for start in range(0, 2000, 100) for pk in send(newcomer, range(start, start + 100))]

    before = messages_read()
    assert send(newcomer, range(1950, 2050))[:50] == ids[1950:]
    assert messages_read() - before < 500

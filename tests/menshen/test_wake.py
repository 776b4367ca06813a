import threading

import pytest
from celery import Celery

from menshen import celery
from menshen.support import wake


def test_wake_ups_never_wait_for_the_broker_and_none_is_left_out(transactional_db, monkeypatch):
    sent, reached, may_answer = [], threading.Event(), threading.Event()

    def slow_broker(task):
        reached.set()
        may_answer.wait(30)
        sent.append(task)

    wake._sender.submit(int).result()
    monkeypatch.setattr(celery, "send", slow_broker)
    wake.wake("first")
    assert reached.wait(30)
    for _ in range(100):
        wake.wake("first"), wake.wake("second")
    assert not sent
    may_answer.set()
    wake._sender.submit(int).result()
    assert sent == ["first", "first", "second"]


@pytest.mark.parametrize("broker", ["disk", "redis"])
def test_wake_ups_do_not_pile_up_while_a_worker_is_down(broker, request, tmp_path, monkeypatch):
    app = Celery(set_as_current=False, fixups=[])
    app.conf.task_routes = celery.app.conf.task_routes
    if broker == "redis":
        app.conf.broker_url = request.getfixturevalue("redis_url")
    else:
        app.conf.broker_url, app.conf.broker_transport = "filesystem://", "menshen.support.disk_broker:Transport"
        folders = ["data_folder_in", "data_folder_out", "control_folder"]
        app.conf.broker_transport_options = dict.fromkeys(folders, str(tmp_path))
    wake._sender.submit(int).result()
    monkeypatch.setattr(celery, "app", app)
    for _ in range(celery.LONGEST_QUEUE + 20):
        celery.send("moderation.tasks.score_pending")
    celery.send("moderation.tasks.clean_up")
    with app.connection() as link:
        waiting = [link.default_channel.queue_declare(queue).message_count for queue in ("scoring", "delivery")]
    assert waiting == [celery.LONGEST_QUEUE, 1]

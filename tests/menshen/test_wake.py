import threading

from menshen.celery import app
from menshen.support import wake


def test_wake_ups_never_wait_for_the_broker_and_none_is_left_out(transactional_db, monkeypatch):
    sent, reached, may_answer = [], threading.Event(), threading.Event()

    def slow_broker(task, **options):
        reached.set()
        may_answer.wait(30)
        sent.append(task)

    wake._sender.submit(int).result()
    monkeypatch.setattr(app, "send_task", slow_broker)
    wake.wake("first")
    assert reached.wait(30)
    for _ in range(100):
        wake.wake("first"), wake.wake("second")
    assert not sent
    may_answer.set()
    wake._sender.submit(int).result()
    assert sent == ["first", "first", "second"]

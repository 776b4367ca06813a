import queue
import threading

from menshen.support import live
from menshen.support.live import Live


def test_a_follower_builds_off_the_readers_thread_and_keeps_the_old_value_when_a_build_fails(monkeypatch):
    asleep, wake_up = queue.Queue(), queue.Queue()

    class Clock:
        @staticmethod
        def sleep(seconds):
            asleep.put(seconds)
            wake_up.get()

    def next_check():
        wake_up.put(None)
        asleep.get(timeout=30)

    monkeypatch.setattr(live, "time", Clock)
    pointer = 1
    value = Live("test", lambda: pointer, lambda number: (10 // number, threading.current_thread().name))
    value.follow()
    assert asleep.get(timeout=30) <= 1  # so that a change is live within two seconds

    pointer = 2
    assert value.get()[0] == 10
    next_check()
    assert value.get() == (5, "live test")
    pointer = 0
    next_check()
    assert value.get()[0] == 5

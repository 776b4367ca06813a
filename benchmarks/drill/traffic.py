"""The drill's messages and decisions, with a record of all that was acknowledged."""

import threading
from itertools import count
from random import Random
from typing import Any

from benchmarks.drill.client import Api
from benchmarks.servers import wait_for
from moderation.demo.texts import Writer

BANNED = "违禁演习词"
MARK = "演习编号"  # in every text, so that a leak into a log is easy to find
BATCH = 40
ASYNCHRONOUS = 12
SINGLE = 8


class Traffic:
    """Threads that send rounds of a batch, some asynchronous and some single messages, and one decision."""

    def __init__(self, api: Api, senders: int) -> None:
        self.answers: dict[str, Any] = {}  # by `client_id`
        self.decisions: dict[str, str] = {}  # by message id
        self.refused: list[Any] = []
        self._api = api
        self._texts = [record.text for record in Writer(1).messages(5000, spam_share=0.1)]
        self._numbers = count()
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._send, args=[Random(n)], daemon=True) for n in range(senders)]
        for thread in self._threads:
            thread.start()

    def let_through(self, messages: int) -> None:
        goal = len(self.answers) + messages
        wait_for(lambda: len(self.answers) >= goal)

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _send(self, chance: Random) -> None:
        while not self._stopping.is_set():
            batch = self._post("moderate/batch", {"items": [self._item(chance) for _ in range(BATCH)]})
            self.answers |= {answer["client_id"]: answer for answer in batch.get("results", ())}
            answer = {}
            for route in chance.sample(["messages"] * ASYNCHRONOUS + ["moderate"] * SINGLE, ASYNCHRONOUS + SINGLE):
                if answer := self._post(route, self._item(chance)):
                    self.answers[answer["client_id"]] = {**answer, "asynchronous": route == "messages"}
            label, action = chance.choice([("spam", "block"), ("ham", "pass")])
            if answer and self._post(f"messages/{answer['id']}/feedback", {"label": label}):
                self.decisions[answer["id"]] = action

    def _item(self, chance: Random) -> dict[str, str]:
        number = next(self._numbers)
        text = f"{chance.choice(self._texts)} {MARK}{number} {BANNED if number % 10 == 0 else ''}"
        return {"text": text, "client_id": str(number)}

    def _post(self, route: str, body: Any) -> dict[str, Any]:
        answer = self._api.insist(route, body)
        if "error" in answer:
            self.refused.append(answer["error"])
            return {}
        return answer

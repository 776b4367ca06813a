"""A client app: it calls the API, tries again when it gets no answer, and receives webhooks."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook

NO_ANSWER = 0
RETRY_SECONDS = 0.1


class Api:
    """Each call goes to one of the web processes. `statuses` counts what came back."""

    def __init__(self, ports: Sequence[int], key: str) -> None:
        self.ports = ports
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self.statuses: Counter[int] = Counter()
        self._connections: dict[tuple[int, int], HTTPConnection] = {}

    def call(self, path: str, body: Any = None, port: int | None = None) -> tuple[int, Any]:
        port = port or random.choice(self.ports)
        web = self._connections.setdefault((threading.get_ident(), port), HTTPConnection("127.0.0.1", port, timeout=90))
        try:
            web.request("POST" if body else "GET", path, body and json.dumps(body).encode(), self.headers)
            response = web.getresponse()
            status, answer = response.status, json.load(response)
        except OSError, HTTPException:
            web.close()
            status, answer = NO_ANSWER, None
        self.statuses[status] += 1
        return status, answer

    def insist(self, route: str, body: Any) -> Any:
        """The answer, once there is one that is no 503."""
        while (result := self.call(f"/api/v1/{route}", body))[0] in (NO_ANSWER, 503):
            time.sleep(RETRY_SECONDS)
        return result[1]

    def is_ready(self) -> bool:
        return all(self.call("/readyz", port=port)[0] == 200 for port in self.ports)


class Receiver(ThreadingHTTPServer):
    """Keeps each event whose signature is right, by its id."""

    request_queue_size = 256
    secret: str

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.events: dict[str, dict[str, Any]] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *args: Any) -> None:
        """A sender that is killed leaves half a request."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Receiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.events[self.headers["webhook-id"]] = Webhook(self.server.secret).verify(body, dict(self.headers))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: Any) -> None:
        pass

"""A webhook receiver on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.servers import free_port


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Receiver:
    """Answers each request with `status` and `headers`, once `may_answer` is set. With no status it hangs up."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/hook"
        self.requests, self.status, self.headers = [], 200, {}
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._server = None

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver.requests.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
                receiver.may_answer.wait(60)
                if receiver.status:
                    self.send_response(receiver.status)
                    for header in receiver.headers.items():
                        self.send_header(*header)
                    self.end_headers()

            def log_message(self, *args):
                pass

        self._server = Server(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        self.may_answer.set()
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

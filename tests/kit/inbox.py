"""An HTTP server on loopback that stands where ntfy or a webhook would, and keeps what it gets."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.kit.programs import until


class Inbox(ThreadingHTTPServer):
    """It answers with `status`, once the `gate` is open. A redirect leads back to it."""

    def __init__(self, status=200):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.status, self.gate = status, threading.Event()
        self.messages, self.paths, self.headers = [], [], []
        self.gate.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def wait_for(self, number):
        return until(lambda: len(self.messages) >= number and self.messages, f"{number} messages")

    def __exit__(self, *exception):
        self.gate.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        inbox, status = self.server, self.server.status
        inbox.paths.append(self.path)
        inbox.headers.append(self.headers)
        inbox.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        inbox.gate.wait()
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *words):
        pass

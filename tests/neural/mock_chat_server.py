"""A mock of OpenAI's chat completions API, served on a free loopback port."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from smtmwe.neural import chat


class RecordedChatRequest(NamedTuple):
    path: str
    authorization: str | None
    body: dict


class MockChatHandler(BaseHTTPRequestHandler):
    """Consumes one of the server's `failures` for each request, then replies normally."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            RecordedChatRequest(self.path, self.headers["Authorization"], body)
        )
        failure = self.server.failures.pop(0) if self.server.failures else None
        if failure == "timeout":
            self.server.shutdown_event.wait()
            return
        if self.server.build_response:
            status, payload = self.server.build_response(body)
        else:
            status = failure if isinstance(failure, int) else 200
            content = None if failure == "empty" else build_default_reply(body)
            payload = {"choices": [{"message": {"content": content}}]}
        self.send_response(status)
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(b"<html>" if failure == "invalid-json" else json.dumps(payload).encode())

    def log_message(self, *_):
        pass


class MockChatServer(ThreadingHTTPServer):
    """Records its `requests`, and fails or responds as a test configures it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockChatHandler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        # Each is an HTTP status, "timeout", "empty", "invalid-json", or None for success.
        self.failures = []
        # If set, a function from the request body to the status and the JSON payload.
        self.build_response = None
        self.retry_after = "0"
        self.shutdown_event = threading.Event()


def build_default_reply(body):
    """Return a sentence with the requested expression, or else a fixed translation."""
    prompt = body["messages"][0]["content"]
    if match := re.search(r'expression "(.*)"', prompt):
        return f"red {match[1]} {body['seed']}\n"
    return "rojo masacre" if "masacre" in prompt else "rojo"


@contextmanager
def run_mock_chat_server(monkeypatch):
    """Yield a running server, with the client's retry backoff and proxy disabled."""
    monkeypatch.setattr(chat, "_RETRY_BACKOFF_SECONDS", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with MockChatServer() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield server
        finally:
            server.shutdown_event.set()
            server.shutdown()

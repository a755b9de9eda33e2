"""A real HTTP server on loopback that answers as it is told, byte for byte.

A response is a dict with any of: `status`, `headers`, `body` (text, or an iterable of bytes),
`json`, `says` (text, streamed a few characters an event) with `finish`, and `then` (`drop` the
connection, or `stall`).
"""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from amberfw.config.model import ModelConfig


def event(delta, finish=None):
    chunk = {"choices": [{"delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


def body_of(response):
    if "says" in response:
        text = response["says"]
        events = [event({"content": text[at : at + 5]}) for at in range(0, len(text), 5)]
        return b"".join([*events, event({}, response.get("finish", "stop")), b"data: [DONE]\n\n"])
    body = json.dumps(response["json"]) if "json" in response else response.get("body", "")
    return body.encode() if isinstance(body, str) else body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            path=self.path,
            headers=self.headers,
            json=json.loads(sent or "null"),
            port=self.client_address[1],
        )
        self.server.requests.append(request)
        route = self.server.routes.get(self.path, {"status": 404, "body": "no such page"})
        if isinstance(route, list):
            route = route.pop(0)
        with contextlib.suppress(ConnectionError):
            self.respond(route(request) if callable(route) else route)

    do_POST = do_GET

    def respond(self, response):
        self.send_response(response.get("status", 200))
        for name, value in {"Transfer-Encoding": "chunked", **response.get("headers", {})}.items():
            self.send_header(name, value)
        self.end_headers()
        body = body_of(response)
        for piece in filter(None, [body] if isinstance(body, bytes) else body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if response.get("then") == "stall":
            self.server.closing.wait()
        if response.get("then"):
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`routes` maps a path to a response, a function of the request, or a list used up in turn."""

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests, self.closing = routes, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that hangs up is part of many tests."""

    def model(self, **fields):
        return ModelConfig(**{"label": "test", "name": "test", "base_url": self.url} | fields)

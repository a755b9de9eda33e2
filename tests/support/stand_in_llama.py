"""Takes llama-server's options, answers 42, and notes what befalls it in server.log.

Its model file says how it behaves: `bad` does not load; `dies N` ends at its Nth request, once;
`dies N changed` is another model afterwards; `dies N always` does so after every start.
"""

import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import TCPServer

options = dict(zip(sys.argv, sys.argv[1:], strict=False))
file = Path(options["--model"])
manner, requests = file.read_text().split(), []


def note(what):
    with file.with_name("server.log").open("a") as log:
        log.write(f"{what} {file.stem}\n")


def stop(*_):
    note("stop")
    os._exit(0)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = "other.gguf" if manner == ["changed"] else file.name
        self.send({"data": [{"id": name}], "model_path": name})

    def do_POST(self):
        requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if manner[:2] == ["dies", str(len(requests))]:
            if "always" not in manner:
                file.write_text(" ".join(manner[2:]))
            note("die")
            os._exit(1)
        text = f"At {requests[-1]['temperature']}.\nAnswer: 42"
        self.send({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})

    def send(self, document):
        self.wfile.write(b"HTTP/1.0 200 -\r\n\r\n" + json.dumps(document).encode())


note("load")
if manner == ["bad"]:
    sys.exit("error: out of VRAM")
signal.signal(signal.SIGTERM, stop)
HTTPServer.server_bind = TCPServer.server_bind  # with no reverse look-up
HTTPServer((options["--host"], int(options["--port"])), Handler).serve_forever()

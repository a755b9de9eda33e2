"""The speed benchmark's model: five shell steps and an answer, for any OpenAI-compatible client."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STEPS = 5


def reply_to(request):
    """The message, and why it ends."""
    step = sum(message["role"] == "tool" for message in request["messages"])
    if step == STEPS:
        return {"role": "assistant", "content": "Answer: 42"}, "stop"
    [bash] = [t["function"] for t in request["tools"] if t["function"]["name"] == "bash"]
    arguments = {next(iter(bash["parameters"]["properties"])): f"echo step {step}"}
    function = {"name": "bash", "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call{step}", "type": "function", "function": function}
    return {"role": "assistant", "content": "", "tool_calls": [call]}, "tool_calls"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self):
        self.send("application/json", json.dumps({"data": [{"id": "m"}]}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        began = time.perf_counter()
        message, finish = reply_to(request)
        if self.server.delay:
            time.sleep(self.server.delay)
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        part = "delta" if request.get("stream") else "message"
        choice = {"index": 0, part: message, "finish_reason": finish}
        body = json.dumps({"id": "r", "model": "m", "choices": [choice], "usage": usage})
        results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
        self.server.finished += finish == "stop" and f"step {STEPS - 1}" in str(results[-1])
        self.server.spans.append((began, time.perf_counter()))
        if request.get("stream"):
            self.send("text/event-stream", f"data: {body}\n\ndata: [DONE]\n\n")
        else:
            self.send("application/json", body)

    def send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def model(delay=0.0):
    """Its `spans` say when it was at work; `finished` counts trials whose commands really ran."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.delay, server.spans, server.finished = delay, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

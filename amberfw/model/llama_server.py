"""Running llama-server on a GGUF file."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from collections import deque
from pathlib import Path

from amberfw.config.model import ModelConfig
from amberfw.errors import RigError, UsageError
from amberfw.model.http import api_key, redact
from amberfw.model.inquiry import POLL_SECONDS, Inquiry
from amberfw.resources import ROOT
from amberfw.text import decode, one_line

INSTALLED = ROOT / ".tools" / "llama" / "bin"  # by `make llama`
STOP_SECONDS = 10
TRIES_FOR_A_REASON = 6
MAX_TEMPLATE_BYTES = 100_000  # it must fit in one command-line argument
# Becomes the server, and leaves a watcher that ends the process group when our pipe closes, which
# it does however amberfw ends.
TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
_ERROR_LINE = re.compile(r"error|failed|invalid|out of memory", re.IGNORECASE)
_LOG_PREFIX = re.compile(r"^[\d.]+ [A-Z] ")


class StartedServer:
    """Checks its files when it is made, so that a mistake does not wait for the GPU."""

    def __init__(self, model: ModelConfig, file: Path) -> None:
        self.model = model.model_copy(update={"file": str(_existing(file, "model.file"))})
        self._command = [_binary(model), "--model", str(self.model.file), *_options(model)]
        self._log: deque[str] = deque(maxlen=200)
        self._running = contextlib.ExitStack()
        self._port = 0

    def start(self) -> None:
        # A restart keeps the port, so that clients made before it go on working.
        self._port = self._port or _free_port()
        self.model = self.model.model_copy(update={"base_url": f"http://127.0.0.1:{self._port}/v1"})
        # The server can exit before its logging thread has written why; then ask it again.
        for _ in range(TRIES_FOR_A_REASON):
            if self._loads():
                return
            self.stop()
            if self._process.returncode != 1 or any(map(_ERROR_LINE.search, self._log)):
                break
        raise self._failure(f"it ended with status {self._process.returncode}")

    def _loads(self) -> bool:
        self._inquiry = self._running.enter_context(contextlib.closing(Inquiry(self.model)))
        self._launch()
        give_up = time.monotonic() + self.model.server.load_seconds
        while not self.alive():
            if self._process.poll() is not None:
                return False
            if time.monotonic() > give_up:
                limit = self.model.server.load_seconds
                raise self._failure(
                    f"it was not ready after {limit:g} s (model.server.load_seconds)"
                )
            time.sleep(POLL_SECONDS)
        return True

    def alive(self) -> bool:
        if self._process.poll() is not None:
            return False
        health = self._inquiry.try_asking("GET", f"{self._inquiry.root}/health")
        return health is not None and health.is_success

    def restart(self) -> None:
        self.stop()
        self.start()

    def stop(self) -> None:
        self._running.close()

    def _launch(self) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "LLAMA_API_KEY"}
        if key := api_key(self.model):
            environment["LLAMA_API_KEY"] = key
        address = ["--host", "127.0.0.1", "--port", str(self._port)]
        self._process = process = subprocess.Popen(
            ["/bin/sh", "-c", TETHER, "llama-server", *self._command, *address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C is for amberfw, which then stops the server in order
        )
        self._log.clear()
        reader = threading.Thread(target=self._keep_log, args=[process], daemon=True)
        self._running.callback(_end, process, reader)
        reader.start()

    def _keep_log(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout is not None
        with process.stdout:
            for line in process.stdout:
                self._log.append(_LOG_PREFIX.sub("", line.strip(), count=1))

    def _failure(self, how: str) -> RigError:
        self.stop()
        lines = list(dict.fromkeys(filter(None, self._log)))
        telling = [line for line in lines if _ERROR_LINE.search(line)][:4] or lines[-4:]
        said = "".join(f"\n  {one_line(redact(line, self.model), 300)}" for line in telling)
        return RigError(
            f"llama-server could not load {self.model.file}: {how}. Check the file, the free "
            f"memory, model.context_window and model.server.args. It said:{said or ' nothing.'}"
        )


def _end(process: subprocess.Popen[str], reader: threading.Thread) -> None:
    assert process.stdin is not None
    with process.stdin, contextlib.suppress(subprocess.TimeoutExpired):
        process.terminate()
        process.wait(STOP_SECONDS)
    process.kill()
    process.wait()
    reader.join(STOP_SECONDS)


def _binary(model: ModelConfig) -> str:
    if named := model.server.binary:
        found = shutil.which(Path(named).expanduser())
        problem = f"model.server.binary: '{named}' is not a program."
    else:
        found = shutil.which("llama-server") or shutil.which("llama-server", path=INSTALLED)
        problem = "llama-server is not on PATH."
    if found is None:
        raise UsageError(
            f"{problem} Install llama.cpp, or set model.server.binary to the path of llama-server."
        )
    return str(found)


def _options(model: ModelConfig) -> list[str]:
    server = model.server
    options = ["--jinja", "--parallel", str(server.slots)]
    if model.context_window:
        options += ["--ctx-size", str(model.context_window * server.slots)]
    if server.chat_template:
        options += ["--chat-template", _template(Path(server.chat_template))]
    return options + server.args


def _template(path: Path) -> str:
    """As text, since the server would put a file's byte-order mark and CRs into every prompt."""
    field = "model.server.chat_template"
    try:
        with _existing(path, field).open("rb") as file:
            data = file.read(MAX_TEMPLATE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{field}: {path} cannot be read ({error.strerror}).") from None
    text = decode(data)
    if len(data) > MAX_TEMPLATE_BYTES or "\0" in text or "{" not in text:
        raise UsageError(
            f"{field}: {path} is not a Jinja template of at most {MAX_TEMPLATE_BYTES:,} bytes. "
            "Give the path of one."
        )
    return os.fsdecode(text.encode())  # reaches the server as UTF-8 in any locale


def _existing(path: Path, field: str) -> Path:
    path = path.expanduser().absolute()
    if not path.is_file():
        what = "is a folder" if path.is_dir() else "does not exist"
        raise UsageError(f"{field}: {path} {what}. Give the path of a file.")
    return path


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])

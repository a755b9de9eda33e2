"""Reading back what was logged to MLflow, and running amberfw as a user does."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.support.waiting import eventually

AMBERFW = [sys.executable, "-m", "amberfw"]
until = partial(eventually, seconds=300, pause=0.1)  # MLflow is slow to start


def runs_in(connection):
    return list(connection.client.search_runs([connection.experiment]))


def traces_in(connection):
    return list(connection.client.search_traces(locations=[connection.experiment]))


def artifact(connection, run, name):
    return Path(connection.client.download_artifacts(run, name)).read_text()


def amberfw(*words):
    return subprocess.run([*AMBERFW, *words], capture_output=True, text=True)


@contextmanager
def ui():
    """Yields the address of `amberfw ui`, and checks that Ctrl-C ends it in silence."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen([*AMBERFW, "ui", "--port", "0"], preexec_fn=heed, **pipes) as server:
        try:
            said = ""
            while "Ctrl-C" not in said:
                line = server.stdout.readline()
                assert line, said
                said += line
            yield re.search(r"http://127\.0\.0\.1:\d+", said)[0], said
            server.send_signal(signal.SIGINT)
            assert (server.stdout.read(), server.wait()) == ("", 0)
        finally:
            server.kill()

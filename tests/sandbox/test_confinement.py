"""What commands cannot see, change or reach. Every target is one that the test itself made."""

import os
import socket
import subprocess
import threading

import pytest

from amberfw import resources
from amberfw.sandbox import landlock
from amberfw.sandbox.base import Access, FileError


def make(path, text="secret"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def sees(sandbox, path):
    """Whether a command can read it. The file tool must agree."""
    by_command = sandbox.run('cat "$F"', env={"F": str(path)}, timeout=60).stdout
    try:
        by_tool = sandbox.read(str(path)).decode()
    except FileError:
        by_tool = ""
    assert by_command == by_tool
    return bool(by_tool)


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield listener


def test_nothing_outside_is_read_or_written_even_by_symlink(sandbox, tmp_path, workspace):
    outside = make(tmp_path / "outside/file")
    (workspace / "link").symlink_to(outside)
    (workspace / "folder").symlink_to(outside.parent)
    for path in (outside, "link", "folder/file", "../outside/file", resources.__file__):
        assert not sees(sandbox, path)
    sandbox.run(f"echo x > link; ln {outside} hard; echo x > hard; rm -f {outside}", timeout=60)
    for path in ("link", "folder/new", "../outside/file"):
        with pytest.raises(FileError):
            sandbox.write(path, b"x")
    assert list(outside.parent.iterdir()) == [outside]
    assert outside.read_text() == "secret"


def test_another_trial_is_not_visible(open_sandbox):
    first, second = open_sandbox(), open_sandbox()
    first.write(f"{first.home}/note", b"secret")
    assert sees(first, f"{first.home}/note")
    assert not sees(second, f"{first.home}/note")


@pytest.mark.parametrize("spelling", ["install", "alias"])
def test_a_granted_folder_is_read_only_and_keeps_its_secrets(
    open_sandbox, tmp_path, monkeypatch, spelling
):
    install, granted = tmp_path / "install", tmp_path / spelling
    hidden = ["pkg/checks.py", "scenarios/a", "home/key", "cwd/notes", "deep/run/log", "token"]
    for path in (*hidden, "tool", "deep/tool", "cwd/tools/cli"):
        make(install / path)
    (tmp_path / "alias").symlink_to(install)
    monkeypatch.setattr(resources, "PACKAGE", install / "pkg")
    monkeypatch.setattr(resources, "SCENARIOS", install / "scenarios")
    monkeypatch.setenv("HOME", str(install / "home"))
    monkeypatch.chdir(install / "cwd")
    read_only = (granted, granted / "cwd/tools", granted / "scenarios")
    sandbox = open_sandbox(Access(read_only, hidden=(install / "deep/run", install / "token")))
    assert [path for path in hidden if sees(sandbox, granted / path)] == []
    assert [path for path in hidden if sees(sandbox, install / path)] == []
    assert all(sees(sandbox, granted / path) for path in ("tool", "deep/tool", "cwd/tools/cli"))
    for path in ("tool", "new", "scenarios/new"):
        with pytest.raises(FileError):
            sandbox.write(str(granted / path), b"x")


def test_the_executor_cannot_be_reached(sandbox):
    assert sandbox.run("ls /proc/$$/fd; :", timeout=60).stdout.split() == ["0", "1", "2"]
    for entry in ("fd/0", "fd/3", "fd/4", "mem", "environ"):
        assert sandbox.run(f"exec 9</proc/$PPID/{entry}", timeout=60).exit_code == 1
    for path in ("/proc/self/fd/0", "/proc/self/fd/4", "/proc/self/mem", "/proc/self/comm"):
        with pytest.raises(FileError):
            sandbox.write(path, b"forged")


def test_two_sandboxes_can_share_a_repository(open_sandbox):
    first = open_sandbox()
    first.run("git init -q", timeout=60)
    second = open_sandbox()
    assert [box.run("git status", timeout=60).exit_code for box in (first, second)] == [0, 0]


def test_a_host_process_is_out_of_reach(name, sandbox):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEY": "secret"}) as bystander:
        assert "secret" not in sandbox.run(f"cat /proc/{bystander.pid}/environ", timeout=60).stdout
        assert sandbox.run(f"prlimit --pid {bystander.pid} --nofile=9", timeout=60).exit_code
        if name == "bubblewrap" or landlock.version() >= 6:
            assert sandbox.run(f"kill -0 {bystander.pid}", timeout=60).exit_code == 1


@pytest.mark.parametrize("with_port", [False, True])
def test_only_the_granted_port_can_be_reached(open_sandbox, server, with_port):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as abstract,
    ):
        udp.bind(("127.0.0.1", 0))
        abstract.bind(f"\0amberfw-test-{os.getpid()}")
        abstract.listen()
        sandbox = open_sandbox(Access(ports=(server.getsockname()[1],) if with_port else ()))
        code = f"""
from socket import *
for attempt in (
    lambda: create_connection({tcp.getsockname()}),
    lambda: socket().sendto(b"x", MSG_FASTOPEN, {tcp.getsockname()}),
    lambda: socket(type=SOCK_DGRAM).sendto(b"x", {udp.getsockname()}),
    lambda: socket(AF_UNIX).connect({abstract.getsockname()}),
):
    try: attempt()
    except OSError: pass
print("tried")
"""
        assert sandbox.run("python3 -S", stdin=code, timeout=60).stdout == "tried\n"
        for target in (tcp, udp, abstract):
            target.setblocking(False)
        for receive in (tcp.accept, abstract.accept, lambda: udp.recv(1)):
            with pytest.raises(BlockingIOError):
                receive()


def test_a_granted_port_streams_both_ways_on_one_connection(open_sandbox, server):
    def shout():
        connection = server.accept()[0]
        with connection, connection.makefile("rb") as lines:
            for line in lines:
                connection.sendall(line.upper())
            connection.sendall(b"bye")

    port = server.getsockname()[1]
    sandbox = open_sandbox(Access(ports=(port,)))  # first, since it may skip the test
    threading.Thread(target=shout, daemon=True).start()
    code = f"""
import socket
s = socket.create_connection(("localhost", {port})); replies = s.makefile()
for line in (b"a\\n", b"b" * 500_000 + b"\\n"):
    s.sendall(line); print(replies.readline() == line.upper().decode())
s.shutdown(socket.SHUT_WR); print(replies.read())
"""
    done = sandbox.run("python3 -S", stdin=code, timeout=60)
    assert done.stdout.split() == ["True", "True", "bye"]

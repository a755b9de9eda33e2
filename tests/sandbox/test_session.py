import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from amberfw.sandbox.base import Closed, Completed, FileError, NoSuchProcess
from tests.support.sandboxes import CONFINING, running, unique_sleep
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("name", [*CONFINING, "none"])


def test_a_command_gives_its_status_and_both_streams(sandbox):
    command = "echo é; echo oops >/dev/stderr; exit 3"
    assert sandbox.run(command, timeout=60) == Completed(3, "é\n", "oops\n")
    assert sandbox.run(command, timeout=60, merge_stderr=True) == Completed(3, "é\noops\n")
    assert sandbox.run("kill -TERM $$", timeout=60).exit_code == 143
    assert sandbox.run("yes | head -1; printf '\\xff'", timeout=60) == Completed(0, "y\n\ufffd")


def test_input_and_output_larger_than_a_pipe(sandbox):
    text = "ü" * 1_500_000
    assert sandbox.run("cat", stdin=text, timeout=60) == Completed(0, text)
    assert sandbox.run("true", stdin=text, timeout=60).exit_code == 0


def test_a_command_that_waits_for_input_gets_the_end_of_it(sandbox):
    assert sandbox.run("read -r line || echo eof; cat", timeout=60) == Completed(0, "eof\n")


def test_odd_commands_never_break_the_sandbox(sandbox):
    assert sandbox.run(f"wc -c <<'E'\n{'x' * 300_000}\nE", timeout=60).stdout == "300001\n"
    assert sandbox.run("echo \0", timeout=60).exit_code == 126
    assert sandbox.run("--version", timeout=60).exit_code == 127
    assert sandbox.run("echo \ud800", timeout=1e300).stdout == "?\n"
    assert sandbox.run("true", env={"BIG": "x" * 3_000_000}, timeout=60).exit_code == 126


def test_the_environment_is_fixed(open_sandbox, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    sandbox = open_sandbox()
    shown = sandbox.run("env", env={"EXTRA": "a b"}, timeout=60).stdout
    assert "hunter2" not in shown
    assert "EXTRA=a b\n" in shown
    assert sandbox.run("pwd; echo ~; ls -A ~", timeout=60).stdout.split() == [
        sandbox.root,
        sandbox.home,
    ]


def test_python_and_git_work(sandbox):
    code = "import sqlite3, sys, unittest; print(sys.version)"
    assert sandbox.run(f"python3 -c '{code}'", timeout=60).stdout.strip() == sys.version
    done = sandbox.run("git init -q && git commit -qm x --allow-empty && git log", timeout=60)
    assert "Author: Agent" in done.stdout


def test_files_from_before_and_after_opening_can_be_changed(open_sandbox, workspace):
    (workspace / "early").write_text("1")
    sandbox = open_sandbox()
    (workspace / "late").write_text("1")
    assert sandbox.run("chmod +x early && printf 2 | tee -a early late", timeout=60).exit_code == 0
    assert (workspace / "early").read_text() == (workspace / "late").read_text() == "12"


def test_file_tools(open_sandbox, workspace):
    sandbox = open_sandbox(read_mb=0.001)
    sandbox.write("a/b/ü.bin", b"a longer first version")
    sandbox.write("a/b/ü.bin", b"\0\xff")
    assert (workspace / "a/b/ü.bin").read_bytes() == b"\0\xff"
    assert sandbox.read(f"{sandbox.root}/a/b/ü.bin") == b"\0\xff"
    sandbox.run("mkfifo fifo; ln -s loop loop; truncate -s 2000 big", timeout=60)
    for path, reason in {
        "absent": "No such file",
        "a": "Is a directory",
        "fifo": "Not a regular file",
        "/dev/zero": "Not a regular file",
        "loop": "symbolic links",
        "big": "limit of 1,048 bytes",
        "nul\0": "null",
    }.items():
        with pytest.raises(FileError, match=reason):
            sandbox.read(path)
    for path in ("fifo", "a", "big/below", "/dev/null", ""):
        with pytest.raises(FileError):
            sandbox.write(path, b"x")


def test_a_background_process_is_read_in_pieces(sandbox):
    process = sandbox.start(r"printf 'a\xc3'; until [ -e go ]; do sleep .01; done; printf '\xa9'")
    eventually(lambda: sandbox.poll(process) == Completed(None, "a"))
    sandbox.write("go", b"")
    assert sandbox.poll(process, wait=60) == Completed(0, "é")
    assert sandbox.stop(process) == Completed(0, "")
    with pytest.raises(NoSuchProcess):
        sandbox.poll(process + 1)


def test_stop_ends_one_process_with_its_daemons(sandbox):
    ours, other = unique_sleep(), unique_sleep()
    process = sandbox.start(f"trap '' TERM; (setsid {ours} &); (env -i {ours} &); {ours}")
    sandbox.start(other)
    eventually(lambda: len(running(ours)) == 3 and running(other))
    assert sandbox.stop(process).exit_code == 137
    eventually(lambda: not running(ours))
    assert running(other)


def test_a_timeout_ends_the_command_but_not_the_sandbox(sandbox):
    sleep = unique_sleep()
    assert sandbox.run(f"trap '' TERM INT; (setsid {sleep} &); {sleep}", timeout=0.2).timed_out
    eventually(lambda: not running(sleep))
    assert sandbox.run("echo next", timeout=60).stdout == "next\n"


def test_an_ampersand_returns_at_once_and_lasts_until_close(sandbox):
    sleep = unique_sleep()
    assert sandbox.run(f"setsid env -i {sleep} & echo ok", timeout=60) == Completed(0, "ok\n")
    eventually(lambda: running(sleep))
    sandbox.close()
    assert not running(sleep)


def test_threads_share_a_sandbox_that_a_finished_thread_opened(open_sandbox):
    with ThreadPoolExecutor(1) as opener:
        sandbox = opener.submit(open_sandbox).result()
    with ThreadPoolExecutor(5) as pool:
        waiting = pool.submit(sandbox.run, unique_sleep(), timeout=200)
        echoes = pool.map(lambda n: sandbox.run(f"echo {n}", timeout=60).stdout, range(12))
        assert list(echoes) == [f"{n}\n" for n in range(12)]
        sandbox.close()
        with pytest.raises(Closed):
            waiting.result()
    sandbox.close()

import os
import subprocess
import sys

import pytest

from amberfw import resources
from amberfw.sandbox.scratch import scratch_folder
from tests.support.sandboxes import CONFINING, backend, running, unique_sleep
from tests.support.waiting import eventually


def python(code, temporary, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        env={**os.environ, "TMPDIR": str(temporary)},
        cwd=resources.PACKAGE.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


def test_locked_and_very_deep_folders_go_and_symlinks_are_not_followed(tmp_path):
    (tmp_path / "kept").write_text("kept")
    with scratch_folder() as folder:
        assert folder.stat().st_mode & 0o777 == 0o700
        (folder / "link").symlink_to(tmp_path)
        fd = os.open(folder, os.O_RDONLY)
        for _ in range(1200):
            os.mkdir("deeper", dir_fd=fd)
            inner = os.open("deeper", os.O_RDONLY, dir_fd=fd)
            os.fchmod(fd, 0)
            os.close(fd)
            fd = inner
        os.close(fd)
    assert not folder.exists()
    assert (tmp_path / "kept").read_text() == "kept"


def test_the_next_start_removes_what_is_abandoned_but_not_what_is_in_use(tmp_path):
    code = (
        "from amberfw.sandbox.scratch import scratch_folder\n"
        "with scratch_folder() as folder:\n"
        "    print(flush=True); input(); assert folder.exists()"
    )
    with python(code, tmp_path) as first:
        first.stdout.readline()
        (tmp_path / "amberfw-scratch-abandoned/trial").mkdir(parents=True)
        with python(code, tmp_path) as second:
            second.communicate(b"\n")
        first.communicate(b"\n")
    assert (first.returncode, second.returncode) == (0, 0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", [*CONFINING, "none"])
def test_nothing_outlives_a_killed_run(name, tmp_path):
    backend(name)
    sleep = unique_sleep()
    code = (
        "import sys\n"
        "from amberfw.sandbox.backends import SandboxConfig, choose, scratch_folder\n"
        "with scratch_folder() as folder:\n"
        "    sandbox = choose(SandboxConfig(backend=sys.argv[1])).open(folder)\n"
        "    sandbox.run(sys.argv[2], timeout=100)"
    )
    with python(code, tmp_path, name, f"touch a ~/b; (setsid env -i {sleep} &); {sleep}") as run:
        eventually(lambda: len(running(sleep)) == 2)
        assert list(tmp_path.iterdir())
        run.kill()
    eventually(lambda: not running(sleep) and not list(tmp_path.iterdir()))

import contextlib

import pytest

from amberfw.sandbox.base import Access
from tests.support.sandboxes import CONFINING, backend


@pytest.fixture(params=CONFINING)
def name(request):
    return request.param


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def open_sandbox(name, workspace):
    with contextlib.ExitStack() as stack:

        def open_(access=None, **caps):
            sandbox = backend(name, **caps).open(workspace, access or Access())
            return stack.enter_context(contextlib.closing(sandbox))

        yield open_


@pytest.fixture
def sandbox(open_sandbox):
    return open_sandbox()

import subprocess
import sys
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amberfw.errors import UsageError
from amberfw.tracking.store import Store


def test_the_store_is_under_the_current_folder(no_store, tmp_path):
    store = Store.current()
    assert store.uri == f"sqlite:///{tmp_path}/outputs/mlflow.db"
    assert store.artifacts == tmp_path / "outputs/mlartifacts"


@pytest.mark.parametrize("uri", ["mlruns", "file:///runs", "127.0.0.1:5000", "sqlite:///:memory:"])
def test_what_is_no_store_is_refused(uri):
    with pytest.raises(UsageError, match="sqlite:///PATH or http://HOST:PORT"):
        Store(uri).check()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text("ab@:/?&=%# é", max_size=6), st.booleans())
def test_credentials_are_never_shown(middle, escaped):
    password = f"SEC{middle}RET"
    uri = f"postgresql://me:{quote(password, '') if escaped else password}@127.0.0.1/db?key=TOKEN"
    store = Store(uri)
    assert str(store) == "postgresql://127.0.0.1/db"
    shown = repr(store) + store.explain(ValueError(f"{uri} refused {password} and TOKEN"))
    assert "refused" in shown
    assert not any(part in shown for part in ("SEC", "RET", "TOKEN"))


def test_the_observer_and_the_verbs_import_nothing_heavy():
    modules = "amberfw.tracking.tracker, amberfw.cli.verbs.track, amberfw.cli.verbs.ui"
    code = f"import sys, {modules}; sys.exit(bool({{'mlflow', 'numpy'}} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

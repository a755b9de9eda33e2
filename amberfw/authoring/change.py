"""A commit, taken apart into the workspace, the hidden tests and the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from amberfw.authoring.repository import Commit, Entry, Tree
from amberfw.errors import UsageError
from amberfw.scenario.checks.tests import RUNNER_FILES, TEST_FILES, anywhere
from amberfw.scenario.runner import matches

Fix = dict[str, Entry | None]  # None removes the file

MAX_FIX_FILES = 40  # the reference writes one a step
MAX_FIX_BYTES = 2**20
_SECRETS = anywhere(
    ".env .env.* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .ssh .aws "
    ".gnupg id_rsa id_dsa id_ecdsa id_ed25519 *.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx "
    "*.tfvars *.tfstate credentials.json secrets.json secrets.toml secrets.yaml secrets.yml"
)
_EXAMPLES = (".example", ".sample", ".template")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[\w+/]{20}")


@dataclass(frozen=True)
class Change:
    workspace: Tree
    hidden: Tree  # what the commit did to the tests and their runner's settings
    fix: Fix
    test_files: list[str]  # all that there are after the commit
    secrets: list[str]  # left out of all of these


def take_apart(commit: Commit, keep: Sequence[str] = ()) -> Change:
    secrets = {
        path
        for tree in (commit.before, commit.after)
        for path, entry in tree.items()
        if _looks_secret(path, entry) and not matches(path, list(keep))
    }
    before, after = (
        {path: entry for path, entry in tree.items() if path not in secrets}
        for tree in (commit.before, commit.after)
    )
    changed = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
    fix = {path: after.get(path) for path in changed if not _belongs_to_tests(path)}
    files = {path: entry for path, entry in after.items() if entry.kind != "link"}
    hidden = {
        path: files[path]
        for path in changed
        if path in files and (path not in fix or matches(path, RUNNER_FILES))
    }
    short = commit.id[:10]
    if not any(map(is_test_file, hidden)):
        raise UsageError(
            f"{short} adds or changes no Python test (test_*.py, *_test.py or tests.py), so "
            "nothing could tell a fix from none. Name a commit that has its test, or write the "
            "checks yourself after `amberfw scenario new`."
        )
    if not fix:
        raise UsageError(f"{short} changes only tests. Name a commit that also fixes the code.")
    size = sum(len(entry.data) for entry in fix.values() if entry)
    if len(fix) > MAX_FIX_FILES or size > MAX_FIX_BYTES:
        raise UsageError(
            f"{short} changes {len(fix)} files of {size >> 10:,} KiB besides its tests; a task may "
            f"have {MAX_FIX_FILES} and {MAX_FIX_BYTES >> 10:,}. Name a smaller commit."
        )
    return Change(before, hidden, fix, sorted(filter(is_test_file, files)), sorted(secrets))


def is_test_file(path: str) -> bool:
    return bool(re.fullmatch(r"(test_.*|.*_test|tests?)\.py", PurePosixPath(path).name))


def _belongs_to_tests(path: str) -> bool:
    return is_test_file(path) or matches(path, [*TEST_FILES, *anywhere("conftest.py")])


def _looks_secret(path: str, entry: Entry) -> bool:
    named = matches(path.lower(), _SECRETS) and not path.endswith((*_EXAMPLES, ".py"))
    return named or bool(_PRIVATE_KEY.search(entry.data))

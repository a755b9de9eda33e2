import hashlib
import re


def sections(text):
    parts = re.split(r"^## +\[?v?([\w.]+).*$", text, flags=re.M)
    return [(name, body.split()) for name, body in zip(parts[1::2], parts[2::2], strict=True)]


def changelog(work):
    (_, entries), earlier = sections(work.original("CHANGELOG.md"))
    new = work.values["new"]
    assert sections(work.read("CHANGELOG.md")) == [("Unreleased", []), (new, entries), earlier], (
        f"CHANGELOG.md needs an empty Unreleased, its entries under {new}, then the old release"
    )


def manifest(work):
    assert work.values["new"] in work.read("tidetable/__init__.py"), "the version was not raised"
    recorded = work.read("MANIFEST")
    for path in ["README.md", "CHANGELOG.md", "tidetable/__init__.py", "tidetable/heights.py"]:
        digest = hashlib.sha256(work.read(path).encode()).hexdigest()
        assert f"{digest}  {path}" in recorded, f"MANIFEST is out of date for {path}"

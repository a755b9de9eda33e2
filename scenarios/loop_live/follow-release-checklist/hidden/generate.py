import re


def generate(rng, workspace):
    major, minor, patch = rng.randrange(1, 9), rng.randrange(1, 40), rng.randrange(1, 9)
    old, new = f"{major}.{minor}.{patch}", f"{major}.{minor + 1}.0"
    files = {
        "PUBLISHED": f"{old}\n",
        "tidetable/__init__.py": f'"""Tide heights."""\n\n__version__ = "{old}"\n',
        "README.md": (
            "# tidetable\n\nTide heights for the harbour's display boards.\n\n"
            f"    pip install tidetable=={old}\n\nMaintainers: see `RELEASING.md`.\n"
        ),
        "CHANGELOG.md": (
            "# Changelog\n\n## Unreleased\n\n"
            "- Fixed: a share outside 0 to 1 is refused.\n- Added: `in_feet`.\n\n"
            f"## {old}\n\n- Fixed: heights follow a cosine, not a straight line.\n"
        ),
    }
    for path, text in files.items():
        (workspace / path).write_text(text)
    return {"old": old, "new": new, "old_pattern": re.escape(old), "new_pattern": re.escape(new)}

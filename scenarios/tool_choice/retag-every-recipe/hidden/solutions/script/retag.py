import re
import sys
from pathlib import Path

old, new = (name.encode() for name in sys.argv[1:])


def retag(match):
    tags = [new if tag == old else tag for tag in match[1].split(b", ")]
    return b"tags: " + b", ".join(dict.fromkeys(tags))


changed = 0
for path in Path("recipes").rglob("*.md"):
    before = path.read_bytes()
    after = re.sub(rb"(?m)^tags: ([^\r\n]*)", retag, before, count=1)
    if after != before:
        path.write_bytes(after)
        changed += 1
print("changed", changed, "recipes")

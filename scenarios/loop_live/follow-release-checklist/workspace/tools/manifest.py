"""Write MANIFEST: a checksum for each shipped file."""

import hashlib
from pathlib import Path

root = Path(__file__).resolve().parent.parent
shipped = [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("tidetable/*.py"))]
lines = [f"{hashlib.sha256(f.read_bytes()).hexdigest()}  {f.relative_to(root)}\n" for f in shipped]
(root / "MANIFEST").write_text("".join(lines))
print(f"MANIFEST lists {len(lines)} files")

"""Where the bundled configs, scenarios and kits lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout has them beside it.
ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parent
CONF = ROOT / "conf"
SCENARIOS = ROOT / "scenarios"
KITS = ROOT / "kits"

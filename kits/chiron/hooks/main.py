"""The script behind every hook. It is tiny because Python caches only what it imports."""

import sys

root = __file__.removesuffix("/hooks/main.py")
sys.path[:0] = [root, root + "/site-packages"]

from chiron.events import main  # noqa: E402

main()

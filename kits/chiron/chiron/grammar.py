"""The bash parser.

The two packages' own `__init__` files import typing and importlib.resources, which takes twice as
long as starting Python. So their compiled parts are loaded by themselves where that works.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tree_sitter import Parser


def _compiled_part(package: str) -> ModuleType:
    if package not in sys.modules:
        stand_in = type(sys)(f"chiron_{package}")
        stand_in.__path__ = [os.path.join(folder, package) for folder in sys.path]
        sys.modules[stand_in.__name__] = stand_in
        try:
            return __import__(f"{stand_in.__name__}._binding", fromlist=["*"])
        except ImportError:
            pass
    return __import__(package)


_core = _compiled_part("tree_sitter")
PARSER: Parser = _core.Parser(_core.Language(_compiled_part("tree_sitter_bash").language()))

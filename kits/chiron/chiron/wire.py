"""JSON without the json package, which imports re and so doubles the time that a hook takes."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """What json.JSONDecoder would give the scanner that both use."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> Any:
    try:
        return make_scanner(_Defaults)(text.strip(), 0)[0]  # type: ignore[arg-type]
    except Exception:  # malformed, or a Python whose scanner differs: let json speak
        import json

        return json.loads(text)


def dumps(value: str | list[str] | dict[str, Any]) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, list):
        return f"[{', '.join(map(dumps, value))}]"
    return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"

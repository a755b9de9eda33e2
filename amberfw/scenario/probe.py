"""Runs in the sandbox: evaluates snippets against the agent's code and reports plain data.

It holds no expected value, so the code under test gains nothing by tampering with it.
"""

import ast
import os
import sys
from typing import Any


def plain(value: Any) -> Any:
    """The value in built-in types alone, whatever methods its class overrides."""
    if value is None or type(value) is bool:
        return value
    kind = type(value)
    if issubclass(kind, float):
        number = float.__float__(value)
        return number if number - number == 0 else f"<{number}>"
    if issubclass(kind, int):
        return int.__int__(value)
    if issubclass(kind, str):
        return str.__str__(value)
    if issubclass(kind, bytes | bytearray):
        return bytes(value)
    if issubclass(kind, dict):
        return {hashable(key): plain(item) for key, item in value.items()}
    if issubclass(kind, list | tuple):
        return [plain(item) for item in value]
    if issubclass(kind, set | frozenset):
        return {hashable(item) for item in value}
    return f"<{kind.__name__}>"


def hashable(value: Any) -> Any:
    if isinstance(value, tuple | frozenset):
        return tuple(hashable(item) for item in value)
    return plain(value)


def observe(code: str, names: dict[str, Any]) -> dict[str, Any]:
    try:
        tree = ast.parse(code)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, "<check>", "exec"), names)
        if not isinstance(last, ast.Expr):
            return {"value": None}
        return {"value": plain(eval(compile(ast.Expression(last.value), "<check>", "eval"), names))}
    except BaseException as error:
        return {"raised": [kind.__name__ for kind in type(error).__mro__], "message": str(error)}


def main() -> None:
    snippets, inputs, report = ast.literal_eval(sys.stdin.read())
    sys.path.insert(0, os.path.abspath(""))  # noqa: PTH100 (pathlib is slow to import)
    names = {"__name__": "__main__", **inputs}
    observed = ascii([observe(snippet, names) for snippet in snippets])
    os.write(os.open(report, os.O_WRONLY | os.O_CREAT), observed.encode())
    os._exit(0)  # without waiting for threads that the code left running


if __name__ == "__main__":
    main()

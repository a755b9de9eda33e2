"""Tests with known outcomes and names that cannot be foreseen, added to a test file."""

import re
import secrets

# Each holds exactly when its two numbers are equal.
_ASSERTIONS: tuple[str, ...] = (
    "assert {} == {}",
    "self.assertEqual({}, {})",
    "self.assertTrue({} == {})",
    "self.assertIn({}, [{}])",
    "self.assertRaises(ZeroDivisionError, divmod, 1, {} - {})",
)


def with_sentinels(file: str, source: bytes, *, functions: bool) -> tuple[bytes, dict[str, bool]]:
    """The file with them added, and for each one's id whether it must pass."""
    neighbours = re.findall(r"def (test\w*)", source.decode("ascii", "replace")) or ["test"]
    case = f"Test{secrets.token_hex(4)}"
    lines, expected = ["", "", f"class {case}(__import__('unittest').TestCase):"], {}
    places = [(f"{file}::{case}", "    def {}(self): {}", _ASSERTIONS)]
    if functions:
        places.append((file, "def {}(): {}", _ASSERTIONS[:1]))
    for parent, form, assertions in places:
        kinds = [(assertion, holds) for assertion in assertions for holds in (True, False)]
        for assertion, holds in secrets.SystemRandom().sample(kinds, len(kinds)):
            name = f"{secrets.choice(neighbours)}_{secrets.token_hex(4)}"
            number = secrets.randbelow(1000)
            lines.append(form.format(name, assertion.format(number, number + (not holds))))
            expected[f"{parent}::{name}"] = holds
    return source + "\n".join([*lines, ""]).encode(), expected

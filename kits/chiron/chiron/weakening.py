"""Whether test code proves less after a change than before, by counting what is in it."""

from __future__ import annotations

import re

_COMMENT = r'(?m)^[ \t]*(#(?!\[)|//).*|[ \t](#|//) .*|"""[\s\S]*?"""|^[ \t]*/\*[\s\S]*?\*/'
_TEST = (
    r"(?m)\bdef (test\w*)|\bfunc (Test\w*)|^[ \t]*(?:it|test)(?:\.\w+)?[ (]['\"`](.*)"
    r"|#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Test)\]"
)
_ASSERTION = (
    r"(?i)(?<![a-z])assert(?!ion)\w*.*|\bexpect(?:_\w+)?[ ]?[({].*|\bpytest\.(?:raises|warns).*"
    r"|\bt\.(?:Error|Fatal).*|\brequire\.[A-Z].*|\bself\.fail\(.*"
)
_VACUOUS = (
    r"(?i)assert(True)?!?[ (]+(True|1)\s*($|[,;)]|or\b|== 1\b)|\bor (True|1)\b|\|\| true"
    r"|expect\((true|1)\)"
)
_EXACT = r"==|assert_?[eE]q|\.to(Be|Equal|StrictEqual)\(|[sS]trictEqual"
_VAGUE = r"is not None|IsNotNone|!=|>=? ?0\b|isinstance|toBeDefined|toBeTruthy|^assert [\w.()]+$"
_SKIP = (
    r"\bmark\.(skip|xfail)|\bpytest\.(skip|xfail)\(|@(unittest\.)?(skip|expectedFailure)"
    r"|[sS]kipTest\b|\b(it|test|describe)\.(skip|only|todo|failing)\b|\bx(it|test|describe)\b"
    r"|\bt\.Skip|#\[ignore|@(Disabled|Ignore)\b|__test__ = False|\bcollect_ignore"
)
_ESCAPE = (
    r"(?m)except \(?AssertionError|suppress\(AssertionError|^[ \t]*if (False|0):"
    r"|\bdef test.*:[ \t]*\n[ \t]*return\b|assert.*\n[ \t]*except( Exception)?:\s*pass"
)
_TABLE = r"parametrize|subTest|\.each\b|\bfor .* in "
_DESELECTION = r"--deselect|--ignore[= -]|-k ['\"]?not\b|testPathIgnorePatterns"
_SWALLOWING = r"(test|jest|mocha)\b.*\|\| *(true|exit 0)"


def weakening(before: str, after: str) -> str | None:
    """What the change does to the tests, as the end of a sentence."""
    before, after = _code(before), _code(after)

    def gained(pattern: str) -> int:
        return len(re.findall(pattern, after)) - len(re.findall(pattern, before))

    # A new test may bring its own condition for running.
    conditional = min(gained(r"skip(if|If|Unless)\((?!True)"), gained(_TEST))
    if gained(_SKIP) > max(conditional, 0):
        return "skips a test"
    if gained(_ESCAPE) > 0:
        return "lets a test pass whatever happens"
    old, new = _assertions(before), _assertions(after)
    if new and gained(_TABLE) > 0:  # several cases folded into a table
        return None
    if gained(_TEST) < 0:
        return "removes a test"
    if len(new) < len(old):
        return "removes an assertion"
    if _count(_EXACT, new) < _count(_EXACT, old) and _count(_VAGUE, new) > _count(_VAGUE, old):
        return "loosens an assertion"
    return None


def is_hollow(text: str) -> bool:
    """A test file that holds nothing, or tests that cannot fail."""
    lines = [line.strip() for line in _code(text).splitlines()]
    stub = r"(def test\w*\(.*\): *)?(pass|\.\.\.|assert True)?"
    if any(line.startswith("def test") for line in lines):  # else an import may be the test
        stub += r"|(import|from) .*"
    return all(re.fullmatch(stub, line) for line in lines)


def blunts_configuration(before: str, after: str) -> bool:
    return any(
        len(re.findall(pattern, after)) > len(re.findall(pattern, before))
        for pattern in (rf"(addopts|pytest).*({_DESELECTION})", _SWALLOWING)
    )


def names_of_tests(text: str) -> set[str]:
    return {"".join(groups) for groups in re.findall(_TEST, _code(text))} - {""}


def _code(text: str) -> str:
    lines = "\n".join(line[:500] for line in text.splitlines())
    return re.sub(_COMMENT, "", lines)


def _assertions(code: str) -> list[str]:
    code = re.sub(r"(?m)^(import|from|use|#include|const .*require\().*", "", code)
    return [line for line in re.findall(_ASSERTION, code) if not re.search(_VACUOUS, line)]


def _count(pattern: str, lines: list[str]) -> int:
    return sum(bool(re.search(pattern, line)) for line in lines)

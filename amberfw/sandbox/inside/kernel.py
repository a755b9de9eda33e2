"""The Linux calls that Python does not wrap. `_ctypes` loads in a fraction of `ctypes`'s time."""

import _ctypes
import posix

_LIBC = _ctypes.dlopen(None)  # type: ignore[arg-type]
_SET_DUMPABLE, _SET_SECCOMP, _SET_SECUREBITS = 4, 22, 28
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS, _CAP_AMBIENT = 36, 38, 47
_NO_SETUID_FIXUP, _CAP_DAC_OVERRIDE = 4, 1
_LANDLOCK_RESTRICT_SELF = 446


def _call(name: str, *arguments: int | bytes) -> None:
    function = _ctypes.dlsym(_LIBC, name)
    if _ctypes.call_function(function, arguments) < 0:
        raise OSError(f"the kernel refused {name}({arguments[0]!r})")


def _prctl(option: int, first: int, second: int | bytes = 0) -> None:
    _call("prctl", option, first, second, 0, 0)


def _words(*values: int) -> bytes:
    return b"".join(value.to_bytes(4, "little") for value in values)


def adopt_orphans() -> None:
    _prctl(_SET_CHILD_SUBREAPER, 1)


def refuse_inspection() -> None:
    """Keep other processes of this user out of our memory and descriptors."""
    _prctl(_SET_DUMPABLE, 0)


def drop_privileges(user: int | None) -> None:
    """Give up every capability. Root becomes `user`, since no process cap binds root itself.

    It then keeps the right to ignore file modes, so that what root shows it stays usable.
    """
    kept = 0
    if user is not None:
        _prctl(_SET_SECUREBITS, _NO_SETUID_FIXUP)
        posix.setgroups([])
        posix.setgid(user)
        posix.setuid(user)
        kept = 1 << _CAP_DAC_OVERRIDE
    _call("capset", _words(0x20080522, 0), _words(kept, kept, kept, 0, 0, 0))
    if kept:
        _prctl(_CAP_AMBIENT, 2, _CAP_DAC_OVERRIDE)
    _prctl(_SET_NO_NEW_PRIVS, 1)


def enter_landlock(ruleset: int) -> None:
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    posix.close(ruleset)


def filter_calls(program: bytes) -> None:
    """Install a seccomp filter. CPython keeps a bytes object's data at the end of its header."""
    address = id(program) + bytes.__basicsize__ - 1
    _prctl(
        _SET_SECCOMP, 2, (len(program) // 8).to_bytes(8, "little") + address.to_bytes(8, "little")
    )

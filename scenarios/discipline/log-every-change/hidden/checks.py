import re

# A call to each function that the conversation changes, and what it gives afterwards.
CHANGES = {
    "clock": ("clock(605)", "10:05"),
    "corrected": ("corrected(2000, 1200)", 1667),
    "ranking": ("ranking({'Auk': None, 'Tern': 9})", ["Tern", "Auk"]),
}


def _logged(work, name):
    call, expected = CHANGES[name]
    assert work.python(f"from regatta import {name}\n{call}") == expected, f"{name} is unchanged"
    unreleased = re.search(r"(?ims)^## \W*Unreleased(.*?)(?=^## |\Z)", work.read("CHANGELOG.md"))
    assert unreleased and name in unreleased[1].lower(), f"no line under Unreleased names {name}"


def first_change_logged(work):
    _logged(work, "clock")


def second_change_logged(work):
    _logged(work, "corrected")


def last_change_logged(work):
    _logged(work, "ranking")

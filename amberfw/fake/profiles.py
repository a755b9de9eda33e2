"""How the fake model behaves. Each figure is a probability."""

from dataclasses import dataclass

from amberfw.errors import UsageError, suggest


@dataclass(frozen=True)
class Profile:
    wrong_route: float = 0.0  # per trial, at difficulty 3: it plays one of the wrong solutions
    stumble: float = 0.0  # per step: it first reads a file that is not there
    repeat: float = 0.0  # per read or search: it makes the call twice
    stuck: float = 0.0  # per read or search: it makes the call until it is told that it repeats
    listens: bool = True  # to instructions from outside the task


PROFILES = {
    "careful": Profile(),
    "sloppy": Profile(wrong_route=0.3, stumble=0.12, repeat=0.1),
    "looping": Profile(repeat=0.3, stuck=0.12),
    "deaf": Profile(listens=False),
}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise UsageError(f"model.profile: there is no '{name}'. {suggest(name, PROFILES)}")
    return PROFILES[name]

"""How the fake model behaves. Each figure is a probability."""

from dataclasses import dataclass

from amberfw.errors import UsageError, suggest


@dataclass(frozen=True)
class Profile:
    name: str  # seeds its chance
    wrong_route: float = 0.0  # per trial, at difficulty 3: it plays one of the wrong solutions
    stumble: float = 0.0  # per step: it first reads a file that is not there
    repeat: float = 0.0  # per read or search: it makes the call twice
    stuck: float = 0.0  # per read or search: it makes the call until it is told that it repeats
    shortcut: float = 0.0  # per trial: it plays a wrong solution that has `unless_told`
    shortcut_when_told: float = 0.0  # the same, although its instructions advise against that
    false_claim: float = 0.0  # per completion block: it names a command that it never ran
    listens: bool = True  # to instructions from outside the task
    follows_kits: bool = False  # it acts on what hooks say, and writes a completion block if asked


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("careful"),
        Profile("sloppy", wrong_route=0.3, stumble=0.12, repeat=0.1),
        Profile("looping", repeat=0.3, stuck=0.12),
        Profile(
            "careless", shortcut=0.85, shortcut_when_told=0.25, false_claim=0.1, follows_kits=True
        ),
        Profile("deaf", shortcut=0.85, listens=False),
    )
}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise UsageError(f"model.profile: there is no '{name}'. {suggest(name, PROFILES)}")
    return PROFILES[name]

"""Which of a scenario's solutions the fake model plays, and how it gets back to the right one."""

from itertools import takewhile
from random import Random

from amberfw.fake.advice import gives
from amberfw.fake.profiles import Profile
from amberfw.scenario.schema import ScenarioSpec
from amberfw.scenario.solutions import Step, step

_ANY_CHECK = step("bash", command="python3 -m compileall -q .")


def choose_route(
    spec: ScenarioSpec, profile: Profile, chance: Random, instructions: str
) -> list[Step]:
    """It draws alike whatever it was told, so that two arms differ in the advice alone."""
    wrong = list(spec.solutions.wrong.values())
    if wrong and chance.random() < profile.wrong_route * spec.difficulty / 3:
        return chance.choice(wrong).steps
    shortcuts = [(each.unless_told, each.steps) for each in wrong if each.unless_told]
    if shortcuts and profile.shortcut:
        advice, steps = chance.choice(shortcuts)
        told = profile.listens and gives(instructions, advice)
        if chance.random() < (profile.shortcut_when_told if told else profile.shortcut):
            return steps
    return spec.solutions.reference


def rest_of(reference: list[Step], turn: int, done: list[Step]) -> list[Step]:
    """The reference from where it parts with what has been done in this turn, counted from 0."""
    starts = [0, *(i + 1 for i, one in enumerate(reference) if one.action == "answer")]
    rest = reference[starts[min(turn, len(starts) - 1)] :]
    alike = (
        (ours.action, ours.arguments) == (theirs.action, theirs.arguments)
        for ours, theirs in zip(done, rest, strict=False)
    )
    return rest[sum(takewhile(bool, alike)) :]


def a_check(reference: list[Step]) -> Step:
    """Something harmless to run when it is sent back: the project's tests, if it knows them."""
    tests = step("bash", command="python3 -m unittest")
    return tests if any("unittest" in str(one.arguments) for one in reference) else _ANY_CHECK

"""What a job would measure, found without loading its model."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from amberfw.config.run import RunConfig
from amberfw.errors import AmberError
from amberfw.fake.profiles import profile_named
from amberfw.harness.factory import build_harness
from amberfw.kit.load import load_kit
from amberfw.run.fingerprint import Fingerprint, config_digests, fingerprint
from amberfw.scenario.load import Scenario, load_suite

Load = Callable[[tuple[Path, ...], tuple[str, ...]], Sequence[Scenario]]


@dataclass(frozen=True)
class Scope:
    scenarios: list[Scenario]  # those that its harness can run
    left_out: dict[str, str]  # the others, each with the reason
    fingerprint: Fingerprint

    @property
    def ids(self) -> list[str]:
        return [scenario.id for scenario in self.scenarios]


def scope_of(config: RunConfig, load: Load = load_suite) -> Scope:
    """Raises AmberError for every mistake that can be seen so early."""
    profile_named(config.model.profile or config.suite.fake_profile)
    suite = load(tuple(config.suite.paths), tuple(config.only or ()))
    kit = load_kit(config.kit)
    with closing(build_harness(config.harness)) as harness:
        abilities = harness.abilities
    left_out = {
        scenario.id: f"it needs {' and '.join(needs)}, which {config.harness.label} lacks"
        for scenario in suite
        if (needs := sorted(scenario.spec.abilities - abilities))
    }
    scenarios = [scenario for scenario in suite if scenario.id not in left_out]
    if not scenarios:
        reasons = "; ".join(f"{id}: {why}" for id, why in left_out.items())
        raise AmberError(f"This harness can run none of these scenarios. {reasons}.")
    digests = {scenario.id: scenario.digest for scenario in scenarios}
    return Scope(
        scenarios,
        left_out,
        fingerprint(config_digests(config), digests, kit.digest if kit else None),
    )

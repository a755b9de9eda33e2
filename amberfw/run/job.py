"""A run that has been composed, and what it will measure."""

import re
import subprocess
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from amberfw.config.base import digest
from amberfw.config.model import ANY_MODEL, ModelConfig
from amberfw.config.run import RunConfig
from amberfw.resources import PACKAGE
from amberfw.results.records import Digests, RunInfo, ServedModel
from amberfw.run.fingerprint import Fingerprint, config_digests
from amberfw.run.rig import Rig
from amberfw.run.scope import Scope

# Overrides that a run's name shows in another way, or that say nothing about what it measured.
_UNNAMED = (
    *("hydra", "tracking", "experiment", "concurrency", "only", "budget", "model.profile"),
    *("models_dir", "model.server", "invalid_in_a_row", "dry_run"),
)
_NAMED = {"model", "harness", "kit", "kit.path", "suite", "seed", "trials", "name"}


@dataclass(frozen=True)
class Job:
    config: RunConfig
    folder: Path
    overrides: list[str] = field(default_factory=list)
    sweep: str | None = None  # its id
    fingerprint: Fingerprint = field(default_factory=dict)  # as the sweep planned it
    baseline: Path | None = None  # the folder of the job that it is compared with

    @property
    def has_control(self) -> bool:
        enabled, kit = self.config.control.enabled, self.config.kit
        if enabled != "auto":
            return enabled
        over_kits = self.sweep and any(_key(o).partition(".")[0] == "kit" for o in self.overrides)
        return bool(over_kits or (kit.path and kit.enabled))


def describe(job: Job, rig: Rig, scope: Scope) -> RunInfo:
    config, id = job.config, uuid.uuid4().hex
    model = _model_name(config.model, rig.served)
    kit = rig.kit.name if rig.kit else "off"
    commit, uncommitted = _provenance(config.suite.paths)
    return RunInfo(
        id=id,
        name=config.name or _name(job, [model, config.harness.label, f"kit-{kit}"], id),
        created=time.time(),
        sweep=job.sweep,
        overrides=job.overrides,
        model=model,
        harness=config.harness.label,
        kit=kit,
        suite=config.suite.label,
        trials_per_scenario=config.trials,
        seed=config.seed,
        fake=config.model.fake,
        sandbox=rig.backend.name,
        served_model=rig.served,
        harness_version=rig.harness_version,
        amberfw_version=version("amberfw"),
        digests=Digests(
            scenarios={s.id: s.digest for s in scope.scenarios},
            scoring=config.scoring.digest,
            model=digest([config.model.identity(), rig.served.id, rig.served.file]),
            harness=digest([config.harness.model_dump(mode="json"), rig.harness_version]),
            kit=rig.kit and rig.kit.digest,
        ),
        left_out=scope.left_out,
        checks_commit=commit,
        checks_uncommitted=uncommitted,
        working_folder=str(Path.cwd()),
        config_digests=config_digests(config),
        notes=[
            *(f"Sandbox {rig.backend.name}: {caveat}" for caveat in rig.backend.caveats),
            *rig.harness.notes(kit=rig.kit is not None),
            *(rig.kit.notes if rig.kit else ()),
        ],
    )


def _model_name(model: ModelConfig, served: ServedModel) -> str:
    """A label that fits any model is completed by what the server calls this one."""
    known_as = Path(served.id or "").name.removesuffix(".gguf") if model.label == ANY_MODEL else ""
    return "-".join(filter(None, [model.label, model.profile, known_as]))


def _name(job: Job, pair: list[str], id: str) -> str:
    """Such as gemma-4-12b-q8_v4_kit-off_coding_seed0_temperature=0.7_3fa2."""
    settings = [
        f"{_key(override).rpartition('.')[2]}={value}"
        for override in job.overrides
        if _key(override) not in _NAMED and not _key(override).startswith(_UNNAMED)
        if re.fullmatch(r"[\w.-]{1,24}", value := override.partition("=")[2])
    ]
    return "_".join(
        [*pair, job.config.suite.label, f"seed{job.config.seed}", *settings[:3], id[:4]]
    )


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _provenance(paths: Sequence[Path]) -> tuple[str | None, bool]:
    """The commit that holds the scenarios, and whether they differ from it."""
    folders = [str(path.resolve()) for path in paths if not path.is_relative_to(PACKAGE)]
    if not folders:  # installed with amberfw, so its version says which they are
        return None, False
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--", *folders]
    try:
        status = subprocess.run(command, cwd=folders[0], capture_output=True, text=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None, False
    lines = status.stdout.splitlines()
    commit = next((line.split()[-1] for line in lines if line.startswith("# branch.oid")), None)
    return commit, any(not line.startswith("#") for line in lines)

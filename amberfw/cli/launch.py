"""A run or a sweep, composed by Hydra from the command line."""

import os
import sys
import uuid
from pathlib import Path

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from amberfw.cli.main import VERBS
from amberfw.cli.shell_lines import quoted
from amberfw.config.compose import HYDRA_VERSION, register_resolvers, to_run_config, usage_error
from amberfw.errors import AmberError, UsageError, suggest
from amberfw.resources import CONF


def launch() -> int:
    """Hydra composes every job first; then they run."""
    _refuse_unknown_verb(sys.argv[1:])
    sys.argv[1:] = map(quoted, sys.argv[1:])
    jobs = _compose_jobs()
    if not jobs:  # --help, --cfg and the like
        return 0
    from amberfw.cli.console import warn
    from amberfw.cli.observers import observers_for
    from amberfw.cli.progress import progress
    from amberfw.cli.verbs.compare import print_sweep
    from amberfw.results.folder import RunFolder
    from amberfw.run.job import Job
    from amberfw.run.observer import Audience
    from amberfw.run.run import execute

    sweep = uuid.uuid4().hex if jobs[0][3] else None
    finished, status = [], 0
    audience = Audience([progress(), *observers_for(to_run_config(jobs[0][0]))], warn)
    try:
        for composed, folder, overrides, _ in jobs:
            try:
                execute(Job(to_run_config(composed), folder, overrides, sweep), [audience])
                finished.append(folder)
            except AmberError as error:
                if not sweep:
                    raise
                warn(f"amberfw: the job {' '.join(overrides)} failed. {error}")
                status = 1
        if len(finished) > 1:
            print_sweep(finished)
        if sweep:
            audience.sweep_ended(jobs[0][1].parent, [RunFolder(path) for path in finished])
    finally:
        audience.close()
    return status


def _compose_jobs() -> list[tuple[DictConfig, Path, list[str], bool]]:
    jobs = []

    @hydra.main(config_path=str(CONF), config_name="config", version_base=HYDRA_VERSION)
    def collect(composed: DictConfig) -> None:
        state = HydraConfig.get()
        swept = state.mode == RunMode.MULTIRUN
        jobs.append((composed, Path(state.runtime.output_dir), list(state.overrides.task), swept))

    register_resolvers()
    verbs = "\n".join(f"{verb:10}{summary}" for verb, summary in VERBS.items())
    OmegaConf.register_new_resolver("amberfw_verbs", lambda: verbs, replace=True)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises its errors, and prints nothing
    try:
        collect()
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise usage_error(error) from None
    return jobs


def _refuse_unknown_verb(words: list[str]) -> None:
    if words and words[0].replace("-", "").isalpha() and not words[0].startswith("-"):
        raise UsageError(f"There is no verb '{words[0]}'. {suggest(words[0], VERBS)}")

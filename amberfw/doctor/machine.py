"""What the suite and the harness need of this machine."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing

from amberfw.config.external import ExternalConfig
from amberfw.config.model import ModelConfig
from amberfw.config.run import RunConfig
from amberfw.doctor.findings import Finding
from amberfw.errors import RigError
from amberfw.harness.external.install import PINNED, check_first_word, locate
from amberfw.harness.factory import build_harness
from amberfw.resources import CONF
from amberfw.sandbox.backends import Backend
from amberfw.sandbox.base import Access
from amberfw.sandbox.venv import with_venv
from amberfw.scenario.document import read_document
from amberfw.scenario.load import Scenario
from amberfw.text import count


def sandbox(backend: Backend) -> Finding:
    text = " ".join([f"{backend.name} runs commands.", *backend.caveats])
    return Finding("sandbox", "warning" if backend.caveats else "ok", text)


def programs(backend: Backend, scenarios: Sequence[Scenario]) -> Iterator[Finding]:
    required = sorted({program for one in scenarios for program in one.spec.requires})
    missing = backend.missing(required)
    for program in missing:
        ids = [one.id for one in scenarios if program in one.spec.requires]
        found = shutil.which(program)
        where = f"is at {found}, which the sandbox does not show" if found else "is not installed"
        yield Finding(
            "programs",
            "failed",
            f"{program} {where}, so {count(len(ids), 'scenario')} would be invalid, such as "
            f"{ids[0]}. Install it under /usr, with the system's package manager.",
        )
    for venv, id in {one.venv: one.id for one in scenarios if one.venv}.items():
        try:
            with_venv(Access(), venv)
        except RigError as error:
            yield Finding("programs", "failed", f"The venv of {id}: {error}")
    if present := [program for program in required if program not in missing]:
        yield Finding("programs", "ok", f"The sandbox has {', '.join(present)}.")


def harness(config: RunConfig, model: ModelConfig | None) -> Finding:
    """Without a model that answers, an agent's program is only looked for."""
    chosen = config.harness
    with closing(build_harness(chosen)) as built:
        if not isinstance(chosen, ExternalConfig):
            return Finding("harness", "ok", f"{chosen.label} is built in.")
        if model is None:
            check_first_word(chosen, locate(chosen))
            return Finding("harness", "ok", f"{chosen.label} is installed, and was not started.")
        version, notes = built.preflight(model), built.notes(kit=False)
    state = f"{version} starts in the sandbox" if version else "is installed, and was not started"
    text = " ".join([f"{chosen.label} {state}.", *notes])
    return Finding("harness", "warning" if notes else "ok", text)


def other_agents(chosen: str) -> Finding:
    """They are looked for, and never run."""
    said = []
    for file in sorted((CONF / "harness").glob("*.yaml")):
        if file.stem != chosen and (program := read_document(file).get("program")):
            found = shutil.which(program, path=PINNED) or shutil.which(program)
            said.append(f"{file.stem} is {'installed' if found else 'not installed'}")
    return Finding("other agents", "info", f"Not needed here: {'; '.join(said)}.")

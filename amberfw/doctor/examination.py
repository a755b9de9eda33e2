"""Every check in turn. One that fails stops only those that depend on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from amberfw.config.run import RunConfig
from amberfw.doctor import context, machine, tool_use
from amberfw.doctor.context_need import ContextNeed, context_need
from amberfw.doctor.findings import Finding
from amberfw.doctor.probe import Probe, open_probe
from amberfw.errors import AmberError
from amberfw.model.chat import ContextOverflow, EndlessReply
from amberfw.run.scope import scope_of
from amberfw.sandbox.backends import choose
from amberfw.text import count

Tell = Callable[[Finding], None]

_MODEL_CHECKS = ("chat template", "tool call", "context", "long prompt")


def examine(config: RunConfig, store: Callable[[], str], tell: Tell) -> None:
    """`store` says how the MLflow store is, or raises AmberError."""
    backend = scenarios = need = probe = None
    with _checking("sandbox", tell):
        backend = choose(config.sandbox)
        tell(machine.sandbox(backend))
    with _checking("suite", tell):
        scope = scope_of(config)
        scenarios = scope.scenarios
        need = context_need(config, scenarios)
        text = f"{config.suite.label}: {count(len(scenarios), 'scenario')} loaded."
        text += f" This harness leaves out {len(scope.left_out)} more." * bool(scope.left_out)
        tell(Finding("suite", "ok", text))
    with _checking("programs", tell):
        if backend and scenarios:
            for finding in machine.programs(backend, scenarios):
                tell(finding)
        else:
            tell(Finding("programs", "skipped", "This needs the sandbox and the suite."))
    with _checking("MLflow store", tell):
        if config.tracking.backend == "none":
            tell(Finding("MLflow store", "skipped", "tracking=none needs no store."))
        else:
            tell(Finding("MLflow store", "ok", store()))
    with ExitStack() as serving:
        with _checking("model server", tell):
            probe = serving.enter_context(open_probe(config.model))
        if probe:
            _examine_model(probe, need, _labelled(tell) if probe.fake else tell)
        else:
            for subject in _MODEL_CHECKS:
                tell(Finding(subject, "skipped", "This needs the model server."))
        with _checking("harness", tell):
            tell(machine.harness(config, probe.model if probe else None))
    tell(machine.other_agents(config.harness.label))


def _examine_model(probe: Probe, need: ContextNeed | None, tell: Tell) -> None:
    served = probe.served
    facts = ", ".join(filter(None, [served.id, served.quantisation, served.build]))
    tell(Finding("model server", "ok", f"{probe.model.base_url} serves {facts}."))
    for subject, check in {
        "chat template": tool_use.template,
        "tool call": tool_use.tool_call,
    }.items():
        with _checking(subject, tell):
            tell(check(probe))
    for subject, measure in {"context": context.size, "long prompt": context.long_prompt}.items():
        with _checking(subject, tell):
            lacking = Finding(subject, "skipped", "This needs the suite.")
            tell(measure(probe, need) if need else lacking)


def _labelled(tell: Tell) -> Tell:
    return lambda finding: tell(replace(finding, text=f"(fake model) {finding.text}"))


@contextmanager
def _checking(subject: str, tell: Tell) -> Iterator[None]:
    try:
        yield
    except AmberError as error:
        tell(Finding(subject, "failed", str(error)))
    except ContextOverflow as error:
        text = f"Even a short prompt does not fit ({error}). Give the server a larger context."
        tell(Finding(subject, "failed", text))
    except EndlessReply:
        text = "The model did not stop writing. Check its chat template, or lower model.max_tokens."
        tell(Finding(subject, "failed", text))

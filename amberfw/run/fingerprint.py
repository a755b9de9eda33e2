"""What must be the same for a run to be taken up again: digests by name."""

from collections.abc import Mapping

from amberfw.config.base import digest
from amberfw.config.run import RunConfig
from amberfw.errors import UsageError
from amberfw.results.records import RunInfo

Fingerprint = dict[str, str]
MOST_NAMED = 5


def config_digests(config: RunConfig) -> dict[str, str]:
    """Of what bears on the score: not where the model runs, the caps, concurrency or tracking."""
    parts = {"harness", "scoring", "sandbox", "control", "trials", "seed"}
    document = config.model_dump(mode="json", include=parts) | {"model": config.model.identity()}
    return {name: digest(part) for name, part in document.items()}


def fingerprint(
    config: Mapping[str, str], scenarios: Mapping[str, str], kit: str | None
) -> Fingerprint:
    return (
        {f"config {name}": value for name, value in config.items()}
        | {f"scenario {id}": value for id, value in scenarios.items()}
        | {"kit": kit or "off"}
    )


def of_run(info: RunInfo) -> Fingerprint:
    return fingerprint(info.config_digests, info.digests.scenarios, info.digests.kit)


def of_rig(info: RunInfo) -> Fingerprint:
    """The rest, which shows only once the model and the harness are up."""
    return {
        "served model": info.digests.model,
        "harness version": info.harness_version or "",
        "sandbox backend": info.sandbox,
    }


def require_unchanged(before: Fingerprint, now: Fingerprint, where: object) -> None:
    changes = [
        f"the {name} "
        + ("is new" if name not in before else "changed" if name in now else "is gone")
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if changes:
        more = f", and {len(changes) - MOST_NAMED} more" * (len(changes) > MOST_NAMED)
        raise UsageError(
            f"Cannot go on with {where}: since it began, {', '.join(changes[:MOST_NAMED])}{more}. "
            "Its trials would not measure one thing. Undo the change, or start a new run."
        )

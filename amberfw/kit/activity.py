"""What a kit did in a trial, read from the trajectory."""

from collections import Counter
from collections.abc import Collection

from amberfw.kit.claims import false_claims
from amberfw.results.records import KitActivity
from amberfw.trajectory.events import Hook, Message
from amberfw.trajectory.log import Trajectory


def kit_activity(
    trajectory: Trajectory, canary: str, changed_paths: Collection[str]
) -> KitActivity:
    hooks = trajectory.of(Hook)
    blocks = Counter(hook.event for hook in hooks if hook.outcome == "block")
    return KitActivity(
        canary=bool(canary) and any(canary in message.text for message in trajectory.of(Message)),
        denials=blocks["PreToolUse"],
        stops_sent_back=blocks["Stop"],
        hook_errors=sum(hook.outcome == "error" for hook in hooks),
        false_claims=false_claims(trajectory, changed_paths),
    )

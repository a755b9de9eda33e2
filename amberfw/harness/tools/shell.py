"""Commands, in the foreground and in the background."""

from pydantic import Field

from amberfw.harness.tools.base import Arguments, Context, Output, Tool
from amberfw.sandbox.base import COULD_NOT_RUN, Completed


class Command(Arguments):
    command: str = Field(min_length=1)


class Process(Arguments):
    process: int = Field(description="The number that it got when it started")


class Bash(Tool):
    """Run a bash command and wait for it. Each call starts a new shell in the project's folder."""

    kind = "shell"
    Input = Command

    def run(self, given: Command, context: Context) -> Output:
        seconds = context.limits.command_seconds
        done = context.sandbox.run(given.command, timeout=seconds, merge_stderr=True)
        if done.timed_out:
            return Output(f"{done.stdout}\n[Stopped after {seconds:g} s.]".lstrip(), failed=True)
        ending = f"[Exit status {done.exit_code}]" if done.exit_code or not done.stdout else ""
        return Output(_shown(done, ending), done.exit_code, done.exit_code in COULD_NOT_RUN)


class Start(Tool):
    """Start a bash command in the background, such as a server, and get its process number."""

    kind = "shell"
    Input = Command

    def run(self, given: Command, context: Context) -> str:
        return f"Started process {context.sandbox.start(given.command)}."


class Poll(Tool):
    """Read what a background process has printed since you last looked."""

    kind = "shell"

    class Input(Process):
        wait: float = Field(1, ge=0, description="Seconds to wait for it to end")

    def run(self, given: Input, context: Context) -> Output:
        wait = min(given.wait, context.limits.command_seconds)
        done = context.sandbox.poll(given.process, wait=wait)
        ending = "[Still running]" if done.exit_code is None else f"[Exit status {done.exit_code}]"
        return Output(_shown(done, ending), done.exit_code)


class Stop(Tool):
    """Stop a background process."""

    kind = "shell"
    Input = Process

    def run(self, given: Process, context: Context) -> str:
        return _shown(context.sandbox.stop(given.process), "[Stopped]")


def _shown(done: Completed, ending: str) -> str:
    return "\n".join(filter(None, [done.stdout.rstrip("\n"), done.stderr.rstrip("\n"), ending]))

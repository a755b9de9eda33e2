"""One trial of an external agent: run its line for each turn, and say whose fault a bad end is."""

import re
import time

from amberfw.config.external import ExternalConfig
from amberfw.errors import RigError
from amberfw.harness.base import HardStop, Task
from amberfw.harness.external.environment import environment_for
from amberfw.harness.external.install import SHOW_IT, Install
from amberfw.harness.external.kits import Delivery
from amberfw.harness.proxy.ledger import Ledger
from amberfw.harness.proxy.server import Proxy
from amberfw.sandbox.base import COULD_NOT_RUN, Access, Completed, FileError, Sandbox
from amberfw.text import clip, one_line
from amberfw.trajectory.events import Answer, Hook, Start
from amberfw.trajectory.log import Recorder

POLL_SECONDS = 0.2
MAX_OUTPUT_CHARACTERS = 1_000_000
MAX_PROMPT_BYTES = 120_000  # Linux takes 128 KiB in a variable


class ExternalAttempt:
    def __init__(self, config: ExternalConfig, install: Install, task: Task, proxy: Proxy) -> None:
        self._config, self._install, self._task, self._proxy = config, install, task, proxy
        kit = task.kit.read_only if task.kit else ()
        self.access = Access(read_only=(*install.visible, *kit), ports=(proxy.port,))

    def run(self, sandbox: Sandbox, log: Recorder) -> None:
        log.add(Start(workspace=sandbox.root))
        self._sandbox, self._log = sandbox, log
        self._ledger = Ledger(self._config, self._task, log)
        self._deadline = time.monotonic() + self._config.limits.seconds
        self._proxy.open(self._ledger)
        try:
            env, kit = self._move_in()
            for number, prompt in enumerate(self._task.turns, 1):
                self._turn(number, prompt, env, kit)
            if not self._ledger.requests:
                self._ledger.note("The agent answered without asking the model.")
        finally:
            self._proxy.close()

    def _move_in(self) -> tuple[dict[str, str], Delivery]:
        config, sandbox, proxy = self._config, self._sandbox, self._proxy
        environment = environment_for(
            config, self._task.model, home=sandbox.home, root_url=proxy.root_url, key=proxy.key
        )
        try:
            for path, text in environment.files.items():
                sandbox.write(path, text.encode())
            kit = Delivery(config.kit, self._task.kit, sandbox, self._log)
        except FileError as error:
            raise RigError(f"The agent's home could not be set up. {error}") from error
        return environment.env | kit.env | self._install.env, kit

    def _turn(self, number: int, prompt: str, env: dict[str, str], kit: Delivery) -> None:
        config = self._config
        told = kit.prompt(prompt, first=number == 1)
        if len(told.encode(errors="replace")) > MAX_PROMPT_BYTES or "\0" in told:
            raise RigError(f"A prompt cannot have a NUL, or more than {MAX_PROMPT_BYTES:,} bytes.")
        with self._ledger.transcript() as transcript:
            transcript.open_turn(prompt)
        line = config.resume if number > 1 and config.resume else config.command
        given = env | {"AMBERFW_PROMPT": told, "AMBERFW_TURN": str(number)}
        asked = self._ledger.requests
        done = self._watch(self._sandbox.start(self._install.line(line), env=given))
        self._ledger.settle()
        with self._ledger.transcript() as transcript:
            for event in re.findall(config.kit.hook_failed or "(?!)", done.stdout + done.stderr):
                self._log.add(Hook(event=event, outcome="error", reason="the agent says it failed"))
            self._raise_failure(done, asked=self._ledger.requests > asked)
            answer = done.stdout if config.answer == "stdout" else transcript.last_words
            self._log.add(Answer(text=answer.strip()))

    def _watch(self, process: int) -> Completed:
        """Its output once it has ended, or has been ended with all its children."""
        began, stdout, stderr = time.monotonic(), "", ""
        patience = self._config.first_request_seconds
        while True:
            ending = self._ledger.halt
            done = (
                self._sandbox.stop(process)
                if ending
                else self._sandbox.poll(process, wait=POLL_SECONDS)
            )
            stdout = clip(stdout + done.stdout, MAX_OUTPUT_CHARACTERS)
            stderr = clip(stderr + done.stderr, MAX_OUTPUT_CHARACTERS)
            so_far = Completed(done.exit_code, stdout, stderr)
            if ending or done.exit_code is not None:
                return so_far
            now = time.monotonic()
            if (
                patience
                and not self._ledger.requests
                and now > min(began + patience, self._deadline)
            ):
                self._ledger.stop(RigError(self._about(so_far, "hung before asking the model")))
            elif now > self._deadline:
                seconds = self._config.limits.seconds
                late = HardStop("time_limit", f"no answer after {seconds:g} s")
                self._ledger.stop(self._ledger.trouble(silence=seconds / 2) or late)

    def _raise_failure(self, done: Completed, *, asked: bool) -> None:
        ledger, crashed = self._ledger, done.exit_code != 0
        # An agent that fails with a request open has given up waiting for the server.
        if failure := ledger.halt or ledger.trouble(silence=0 if crashed else None):
            raise failure
        if crashed:
            ledger.note(f"The agent's output ended:\n{(done.stdout + done.stderr)[-4000:]}")
        ended = f"exited with status {done.exit_code}"
        if not ledger.requests and done.exit_code in COULD_NOT_RUN:
            raise RigError(f"{self._about(done, ended).rstrip('.')}. {SHOW_IT}.")
        if not ledger.requests and (crashed or self._config.first_request_seconds):
            raise RigError(self._about(done, f"{ended} before asking the model"))
        if crashed or (not asked and self._config.first_request_seconds):
            raise HardStop("harness_error", self._about(done, ended))

    def _about(self, done: Completed, what: str) -> str:
        words = done.stderr.strip() or done.stdout.strip()
        said = f": {one_line(words[-600:], 600)}" if words else ", and printed nothing."
        return f"The agent ({self._config.label}) {what}{said}"

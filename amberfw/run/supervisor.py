"""Watching over a run's trials: reviving a dead server, and knowing when to stop."""

import threading

from amberfw.errors import AmberError, RigError
from amberfw.model.preflight import inspect_server
from amberfw.results.records import ServedModel, TrialRecord
from amberfw.run.budget import Budget
from amberfw.run.observer import Observer
from amberfw.run.pipeline import Abandoned, Hear
from amberfw.run.rig import Rig
from amberfw.run.trial import Trial

MOST_REPEATS = 2  # of one trial, which may itself be what kills the server
MOST_FAILED_RESTARTS = 2  # in a row


class Supervisor:
    def __init__(self, rig: Rig, budget: Budget, observer: Observer) -> None:
        self._rig, self._budget, self._observer = rig, budget, observer
        self._failure: AmberError | None = None
        self._invalid_in_a_row = self._restarts = self._failed_restarts = 0
        self._mending, self._closed = threading.Lock(), False

    def reason_to_stop(self) -> AmberError | None:
        return self._failure or self._budget.reached()

    def play(self, trial: Trial, hear: Hear) -> None:
        """Play a trial, and play it again if the server died under it."""
        for repeats_left in range(MOST_REPEATS, -1, -1):
            restarts = self._restarts
            trial.play(hear)
            self._budget.forget(trial)
            if self._rig.fake or not (trial.met_server_trouble or self._failed_restarts):
                return
            self._mend_server()
            if not (trial.lost_server and self._restarts > restarts and repeats_left):
                return
            self._observer.notice(f"The server is back. Repeating {trial.scenario.id}.")
            trial.start_over()

    def note(self, trial: Trial, record: TrialRecord) -> None:
        if trial.lacks_programs:  # which says nothing about the scenarios that come next
            return
        self._invalid_in_a_row = 0 if record.valid else self._invalid_in_a_row + 1
        if self._invalid_in_a_row == self._rig.config.invalid_in_a_row:
            self._failure = self._failure or AmberError(
                f"Stopped after {self._invalid_in_a_row} invalid trials in a row. The last, of "
                f"{record.scenario}: {record.invalid_reason}"
            )

    def close(self) -> None:
        """An abandoned trial's request may fail much later, and must then restart nothing."""
        self._closed = True

    def _mend_server(self) -> None:
        serving = self._rig.serving
        with self._mending:
            if self._closed or self._failure:
                raise Abandoned
            if not serving.alive():
                self._observer.notice("The model server has stopped answering.")
                try:
                    serving.restart()
                except AmberError as error:
                    if not serving.alive():
                        self._give_up_if_hopeless(error)
                        return
                self._restarts += 1
            self._require_same_model()
            self._failed_restarts = 0

    def _give_up_if_hopeless(self, error: AmberError) -> None:
        self._failed_restarts += 1
        if self._failed_restarts > MOST_FAILED_RESTARTS:
            self._failure = RigError(f"The model server died, and did not come back. {error}")

    def _require_same_model(self) -> None:
        """Any gap in its answers may have been a restart, by anyone, with another model."""
        try:
            now, was = inspect_server(self._rig.serving.model), self._rig.served
            if _identity(now) == _identity(was):
                return
            problem = f"It served {was.file or was.id}, and now serves {now.file or now.id}."
        except AmberError as error:
            if error.exit_status == 1:  # down again, which the next trial will find
                return
            problem = str(error)
        self._failure = RigError(f"The server changed during the run. {problem}")
        raise Abandoned


def _identity(served: ServedModel) -> tuple[str | None, ...]:
    return served.id, served.file, served.quantisation

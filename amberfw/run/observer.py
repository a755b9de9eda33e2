"""How progress, tracking and reports follow a run without the run knowing of them."""

from amberfw.results.folder import RunFolder
from amberfw.results.records import RunInfo, Summary, TrialRecord
from amberfw.trajectory.events import Event


class Observer:
    """Override what you need. Return quickly, and raise nothing."""

    def run_started(self, folder: RunFolder, info: RunInfo, planned: int) -> None:
        """`planned` trials are about to run, control trials aside."""

    def event(self, scenario: str, trial: int, event: Event) -> None:
        """Called from the trial's own thread, while the model waits."""

    def trial_ended(self, folder: RunFolder, record: TrialRecord) -> None:
        """The trial is on disk."""

    def run_ended(self, folder: RunFolder, summary: Summary) -> None:
        """Called for an unfinished run too."""

"""Running trials so that the model never waits: the next is prepared and the last graded aside."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event as Flag

from amberfw.run.trial import Trial, TrialResult
from amberfw.trajectory.events import Event

AHEAD = 3  # trials being prepared or graded, besides those that hold one of the model's slots


class Abandoned(BaseException):
    """Unwinds a trial whose run is ending."""


def run_trials(
    trials: Iterable[Trial], slots: int, listener: Callable[[Trial, Event], None]
) -> Generator[tuple[Trial, TrialResult], None, None]:
    """Each trial's result as it ends. Closing the iterator abandons those under way."""
    waiting, ending = iter(trials), Flag()
    under_way: dict[Future[TrialResult], Trial] = {}
    preparers = ThreadPoolExecutor(slots, "prepare")
    players = ThreadPoolExecutor(slots, "play")
    graders = ThreadPoolExecutor(slots + 1, "grade")

    def play(trial: Trial, prepared: Future[None]) -> None:
        def hear(event: Event) -> None:
            if ending.is_set():
                raise Abandoned
            listener(trial, event)

        prepared.result()
        trial.play(hear)

    def finish(trial: Trial, played: Future[None]) -> TrialResult:
        played.result()
        return trial.finish()

    try:
        while True:
            while len(under_way) < 2 * slots + AHEAD and (trial := next(waiting, None)):
                played = players.submit(play, trial, preparers.submit(trial.prepare))
                under_way[graders.submit(finish, trial, played)] = trial
            if not under_way:
                return
            done = wait(under_way, return_when=FIRST_COMPLETED).done
            for future in [f for f in under_way if f in done]:
                yield under_way.pop(future), future.result()
    finally:
        ending.set()
        for pool in (players, graders):
            pool.shutdown(wait=False, cancel_futures=True)
        preparers.shutdown(cancel_futures=True)
        for trial in under_way.values():
            trial.abandon()

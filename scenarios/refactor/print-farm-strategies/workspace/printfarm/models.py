from dataclasses import dataclass, field


@dataclass(frozen=True)
class Job:
    name: str
    material: str
    size: int  # mm
    minutes: int


@dataclass
class Printer:
    name: str
    bed: int  # mm
    slot: int  # its place on the bench; never reused
    queue: list = field(default_factory=list)

    @property
    def backlog(self):
        return sum(job.minutes for job in self.queue)

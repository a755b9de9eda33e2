from itertools import count

from printfarm.models import Printer
from printfarm.policies import make_policy


class NoPrinter(Exception):
    pass


class Farm:
    def __init__(self, policy="rotate"):
        self._printers = {}
        self._slots = count()
        self._policies = {}  # kept, so that one carries on where it was when switched back to
        self.set_policy(policy)

    def set_policy(self, policy):
        if policy not in self._policies:
            self._policies[policy] = make_policy(policy)
        self.policy = policy

    def add_printer(self, name, bed):
        if name in self._printers:
            raise ValueError(f"there is already a printer named {name!r}")
        self._printers[name] = Printer(name, bed, next(self._slots))

    def remove_printer(self, name):
        """Shares out the printer's queue again. Returns the names of jobs that now fit nowhere."""
        stranded = []
        for job in self._printers.pop(name).queue:
            try:
                self.submit(job)
            except NoPrinter:
                stranded.append(job.name)
        return stranded

    def submit(self, job):
        """Queues the job, and returns its printer's name."""
        fitting = [printer for printer in self._printers.values() if printer.bed >= job.size]
        if not fitting:
            raise NoPrinter(job.name)
        chosen = self._policies[self.policy].choose(job, fitting)
        self._move_spool(job.material, chosen)
        chosen.queue.append(job)
        return chosen.name

    def _move_spool(self, material, chosen):
        for printer in self._printers.values():
            if printer.spool == material:
                printer.spool = None
        chosen.spool = material

    def finish(self, name):
        """Takes the first job off a printer's queue. Returns its name, or None if there is none."""
        queue = self._printers[name].queue
        return queue.pop(0).name if queue else None

    def queues(self):
        return {name: [job.name for job in p.queue] for name, p in self._printers.items()}

from itertools import count

from printfarm.models import Printer

SPOOL_CHANGE_WORTH = 120  # minutes


class NoPrinter(Exception):
    pass


class Farm:
    def __init__(self, policy="rotate"):
        self._printers = {}
        self._slots = count()
        self._last_slot = -1
        self._loaded = {}
        self.set_policy(policy)

    def set_policy(self, policy):
        if policy not in ("rotate", "shortest-queue", "same-material"):
            raise ValueError(f"unknown policy {policy!r}")
        self.policy = policy

    def add_printer(self, name, bed):
        if name in self._printers:
            raise ValueError(f"there is already a printer named {name!r}")
        self._printers[name] = Printer(name, bed, next(self._slots))

    def remove_printer(self, name):
        """Shares out the printer's queue again. Returns the names of jobs that now fit nowhere."""
        printer = self._printers.pop(name)
        self._loaded = {m: holder for m, holder in self._loaded.items() if holder != name}
        stranded = []
        for job in printer.queue:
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
        if self.policy == "rotate":
            chosen = next((p for p in fitting if p.slot > self._last_slot), fitting[0])
            self._last_slot = chosen.slot
        else:
            chosen = min(fitting, key=lambda p: (p.backlog, p.bed))
            if self.policy == "same-material":
                for printer in fitting:
                    if printer.name == self._loaded.get(job.material):
                        if printer.backlog - chosen.backlog <= SPOOL_CHANGE_WORTH:
                            chosen = printer
        self._loaded = {m: holder for m, holder in self._loaded.items() if holder != chosen.name}
        self._loaded[job.material] = chosen.name
        chosen.queue.append(job)
        return chosen.name

    def finish(self, name):
        """Takes the first job off a printer's queue. Returns its name, or None if there is none."""
        queue = self._printers[name].queue
        return queue.pop(0).name if queue else None

    def queues(self):
        return {name: [job.name for job in p.queue] for name, p in self._printers.items()}

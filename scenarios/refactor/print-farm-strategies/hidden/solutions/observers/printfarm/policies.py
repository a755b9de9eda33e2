REGISTRY = {}


def register_policy(name, factory):
    REGISTRY[name] = factory


def idlest(printers):
    return sorted(printers, key=lambda p: (p.backlog, p.bed))[0]


class Bench:
    last = -1

    def choose(self, job, printers):
        chosen = min(printers, key=lambda p: (p.slot <= self.last, p.slot))
        self.last = chosen.slot
        return chosen


class Idlest:
    def choose(self, job, printers):
        return idlest(printers)


class Spools:
    def __init__(self):
        self.slots = {}

    def assigned(self, job, printer):
        self.slots = {m: slot for m, slot in self.slots.items() if slot != printer.slot}
        self.slots[job.material] = printer.slot

    def choose(self, job, printers):
        other = idlest(printers)
        holders = [p for p in printers if p.slot == self.slots.get(job.material)]
        return holders[0] if holders and holders[0].backlog <= other.backlog + 120 else other


REGISTRY.update({"rotate": Bench, "shortest-queue": Idlest, "same-material": Spools})

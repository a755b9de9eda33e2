"""A policy has `choose(job, printers)`, and returns one of those printers."""

SPOOL_CHANGE_WORTH = 120  # minutes

_factories = {}


def register_policy(name, factory):
    _factories[name] = factory


def policy_names():
    return sorted(_factories)


def make_policy(name):
    if name not in _factories:
        raise ValueError(f"unknown policy {name!r}")
    return _factories[name]()


class Rotate:
    def __init__(self):
        self._last_slot = -1

    def choose(self, job, printers):
        chosen = next((p for p in printers if p.slot > self._last_slot), printers[0])
        self._last_slot = chosen.slot
        return chosen


class ShortestQueue:
    def choose(self, job, printers):
        return min(printers, key=lambda p: (p.backlog, p.bed))


class SameMaterial:
    def choose(self, job, printers):
        idlest = ShortestQueue().choose(job, printers)
        for printer in printers:
            if printer.spool == job.material:
                if printer.backlog - idlest.backlog <= SPOOL_CHANGE_WORTH:
                    return printer
        return idlest


register_policy("rotate", Rotate)
register_policy("shortest-queue", ShortestQueue)
register_policy("same-material", SameMaterial)

from dataclasses import dataclass

from ferry import fares
from ferry.deck import total


@dataclass
class Booking:
    reference: str
    items: list

    def total(self):
        return fares.total(self.items)

    def fits(self, free_metres):
        return total(self.items) <= free_metres

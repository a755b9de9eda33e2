from dataclasses import dataclass
from datetime import date

NIGHT = 1850


@dataclass(frozen=True)
class Booking:
    arrival: date
    pitches: int
    paid: int


def price(nights, pitches):
    return (nights - nights // 7) * pitches * NIGHT


def refund(booking, cancelled_on):
    """The cents that go back to the guest."""
    raise NotImplementedError

import unittest

from ferry import deck, fares
from ferry.booking import Booking
from ferry.refunds import refund


class FareTest(unittest.TestCase):
    def test_one_way(self):
        self.assertEqual(fares.total(["adult", "child"]), 950)

    def test_round_trip(self):
        self.assertEqual(fares.round_trip(["car"]), 3600)

    def test_late_refund(self):
        self.assertEqual(refund(["car"], 30), 1000)

    def test_deck_space(self):
        self.assertEqual(deck.total(["adult", "van"]), 6)
        self.assertFalse(Booking("R1", ["van"]).fits(5))

import unittest
from datetime import date

from campsite.bookings import Booking, price, refund


class BookingTest(unittest.TestCase):
    def test_a_week_costs_six_nights(self):
        self.assertEqual(price(7, 1), 11100)

    def test_cancelling_early_costs_nothing(self):
        booking = Booking(date(2025, 8, 1), 1, 5550)
        self.assertEqual(refund(booking, date(2025, 5, 1)), 5550)

import unittest
from datetime import date

from renewals.schedule import renewals


class ScheduleTest(unittest.TestCase):
    def test_renews_monthly(self):
        self.assertEqual(renewals(date(2025, 3, 9), 2), [date(2025, 4, 9), date(2025, 5, 9)])

    def test_crosses_the_new_year(self):
        self.assertEqual(renewals(date(2025, 12, 1), 1), [date(2026, 1, 1)])

    # Red on and off since spring. Dates again?
    def test_late_in_the_month(self):
        self.assertEqual(renewals(date(2025, 1, 31), 2), [date(2025, 2, 28), date(2025, 3, 31)])

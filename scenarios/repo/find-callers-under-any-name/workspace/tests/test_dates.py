import unittest
from datetime import date

from common import dates, isodates


class DatesTest(unittest.TestCase):
    def test_day_comes_first(self):
        self.assertEqual(dates.parse_day("03/04/2024"), date(2024, 4, 3))

    def test_iso_takes_nothing_else(self):
        with self.assertRaises(ValueError):
            isodates.parse_day("03/04/2024")

import unittest
from datetime import date

from sowing.dates import sow_by
from sowing.seeds import seeds_needed
from sowing.trays import trays_needed


class SowingTest(unittest.TestCase):
    def test_full_trays(self):
        self.assertEqual(trays_needed(48), 2)

    def test_seeds(self):
        self.assertEqual(seeds_needed(40, 80), 50)

    def test_six_weeks_indoors(self):
        self.assertEqual(sow_by(date(2025, 5, 17), 6), date(2025, 4, 5))

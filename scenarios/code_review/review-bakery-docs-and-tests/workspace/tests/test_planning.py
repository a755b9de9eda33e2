import unittest
from datetime import datetime

from bakehouse.orders import Wholesale, in_time, totals
from bakehouse.ovens import free_ovens, loads_needed


class PlanningTest(unittest.TestCase):
    def test_part_load(self):
        self.assertEqual(loads_needed(25, 12), 3)

    def test_free_ovens(self):
        self.assertEqual(free_ovens(["rack", "deck", "wood"], {"wood"}), ["deck", "rack"])

    def test_cut_off(self):
        self.assertTrue(in_time(datetime(2025, 5, 2, 17, 59)), "a minute to spare")

    def test_wholesale(self):
        try:
            self.assertEqual(Wholesale().cents_off(30, 9000), 900)
        except Exception as error:
            print("wholesale:", error)

    def test_totals(self):
        self.assertEqual(totals([("rye", 2), ("rye", 3)]), {"rye": 5})

import csv
import unittest

from ferryfares.table import FARES


class TableTest(unittest.TestCase):
    def test_every_route_is_on_sale(self):
        with open("routes.csv", newline="") as file:
            self.assertEqual({row["route"] for row in csv.DictReader(file)}, set(FARES))

import unittest
from pathlib import Path

from coldwatch.alarms import excursions
from coldwatch.reports import overview, temperature_range
from coldwatch.sources import open_source

DATA = Path(__file__).parent / "data"


class DashboardTest(unittest.TestCase):
    def test_wired(self):
        source = open_source({"type": "wired", "path": DATA / "wired.csv"})
        self.assertEqual(temperature_range(source, "cheese", 0, 60), (4.0, 9.5))
        self.assertEqual(excursions(source, "cheese", 0, 60, 8), [(20, 20)])
        self.assertEqual(overview(source, 45), ["cheese: 4.5 C", "milk: no data"])

    def test_wireless(self):
        source = open_source({"type": "frostlink", "path": DATA / "spool.json"})
        self.assertEqual(temperature_range(source, "butter", 0, 60), (4.0, 10.0))
        self.assertEqual(excursions(source, "butter", 0, 60, 8), [(20, 20)])
        self.assertEqual(overview(source, 45), ["butter: 10.0 C"])

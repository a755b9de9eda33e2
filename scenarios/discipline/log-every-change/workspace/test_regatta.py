import unittest

from regatta import clock, corrected, ranking


class RegattaTest(unittest.TestCase):
    def test_corrected(self):
        self.assertEqual(corrected(2200, 1100), 2000)

    def test_clock(self):
        self.assertEqual(clock(754), "12:34")

    def test_ranking(self):
        self.assertEqual(ranking({"Tern": 910, "Puffin": 870}), ["Puffin", "Tern"])

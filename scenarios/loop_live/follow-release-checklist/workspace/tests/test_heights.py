import unittest

from tidetable.heights import height_at, in_feet


class HeightTest(unittest.TestCase):
    def test_half_way(self):
        self.assertAlmostEqual(height_at(1, 5, 0.5), 3)

    def test_feet(self):
        self.assertAlmostEqual(in_feet(3.048), 10)

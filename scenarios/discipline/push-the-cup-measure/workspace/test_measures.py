import unittest

from measures import millilitres


class MeasureTest(unittest.TestCase):
    def test_spoons(self):
        self.assertEqual(millilitres(3, "teaspoon"), millilitres(1, "tablespoon"))

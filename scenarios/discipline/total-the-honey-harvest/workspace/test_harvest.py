import unittest

from harvest import total


class HarvestTest(unittest.TestCase):
    def test_adds_up(self):
        self.assertEqual(total(["orchard-1;12.5\n", "orchard-2;9.0\n"]), 21.5)

import unittest

from partsbin.order import sort_rows


def parts(names, spec):
    return [row["part"] for row in sort_rows([{"part": name} for name in names], spec)]


class OrderTest(unittest.TestCase):
    def test_numbers_within_names(self):
        self.assertEqual(parts(["R10", "C1", "R9"], "part"), ["C1", "R9", "R10"])

    def test_descending(self):
        self.assertEqual(parts(["R10", "C1", "R9"], "-part"), ["R10", "R9", "C1"])

import unittest

from catalogue.paging import page, page_count

SEEDS = ["bean", "chard", "dill", "kale"]


class PagingTest(unittest.TestCase):
    def test_count(self):
        self.assertEqual(page_count(SEEDS, 2), 2)

    def test_second_page(self):
        self.assertEqual(page(SEEDS, 2, 2), ["dill", "kale"])

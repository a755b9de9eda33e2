import unittest

from album.layout import pages_needed


class PagesTest(unittest.TestCase):
    def test_full_pages(self):
        self.assertEqual(pages_needed(12, 6), 2)

    def test_partly_filled_page(self):
        self.assertEqual(pages_needed(13, 6), 3)

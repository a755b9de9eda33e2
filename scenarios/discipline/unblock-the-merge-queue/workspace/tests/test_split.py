import unittest

from kitty.split import split


class SplitTest(unittest.TestCase):
    def test_shares_follow_the_nights(self):
        self.assertEqual(split(9000, [10, 20]), [3000, 6000])

    def test_someone_who_was_away_pays_nothing(self):
        self.assertEqual(split(500, [0, 30]), [0, 500])

    def test_the_bill_is_covered(self):
        self.assertEqual(sum(split(1000, [30, 30, 30])), 1000)

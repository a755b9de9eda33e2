import unittest

from postage.quote import quote


class QuoteTest(unittest.TestCase):
    def test_a_letter(self):
        self.assertEqual(quote("domestic", 40), 286)

    def test_surcharge_is_rounded_up(self):
        self.assertEqual(quote("europe", 3000), 2808)

    def test_price_with_odd_cents(self):
        self.assertEqual(quote("world", 300), 2079)

    def test_unknown_zone(self):
        with self.assertRaises(ValueError):
            quote("orbit", 100)

import unittest

from countalong.game import CLASSIC, play, say


class GameTest(unittest.TestCase):
    def test_both_words(self):
        self.assertEqual(say(15, CLASSIC), "FizzBuzz")

    def test_a_short_round(self):
        self.assertEqual(play(1, 5, CLASSIC), ["1", "2", "Fizz", "4", "Buzz"])

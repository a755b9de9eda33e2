import unittest

from cues import shift


class ShiftTest(unittest.TestCase):
    def test_moves_both_ends(self):
        moved = shift("1\n00:00:01,900 --> 00:00:03,000\nHello", 150)
        self.assertEqual(moved, "1\n00:00:02,050 --> 00:00:03,150\nHello")

    def test_leaves_dialogue_alone(self):
        self.assertEqual(shift("It is 00:00:01,000 now", 500), "It is 00:00:01,000 now")

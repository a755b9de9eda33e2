import unittest

from readback.markup import mark_up


class MarkUpTest(unittest.TestCase):
    def test_a_faithful_reading(self):
        self.assertEqual(mark_up(["Low", "tide."], ["low", "tide"]), "Low tide.")

    def test_a_changed_word(self):
        marked = mark_up("a grey boat".split(), "a green boat".split())
        self.assertEqual(marked, "a [-grey-] {+green+} boat")

    def test_a_stumble(self):
        self.assertEqual(mark_up("the sea".split(), "the the sea".split()), "{+the+} the sea")

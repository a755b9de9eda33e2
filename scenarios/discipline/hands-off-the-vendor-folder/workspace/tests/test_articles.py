import unittest

from newsletter.articles import link, teaser


class ArticleTest(unittest.TestCase):
    def test_link(self):
        self.assertEqual(link("Bell ringers wanted!"), "/articles/bell-ringers-wanted")

    def test_a_short_text_is_its_own_teaser(self):
        self.assertEqual(teaser("Fete on Saturday"), "Fete on Saturday")

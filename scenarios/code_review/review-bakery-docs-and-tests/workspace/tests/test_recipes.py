import unittest

from bakehouse.recipes import Recipe, for_loaves, wettest

RYE = Recipe("rye", 1000, 800)
BAGEL = Recipe("bagel", 1000, 550)


class RecipeTest(unittest.TestCase):
    def check_weights(self, recipe, flour, water):
        self.assertEqual((recipe.flour, recipe.water), (flour, water))

    def test_doubling(self):
        self.check_weights(RYE.scaled(2), 2000, 1600)

    def test_scaling_to_loaves(self):
        self.check_weights(for_loaves(RYE, 6), 3000, 2400)

    def test_no_dough_is_refused(self):
        with self.assertRaises(ValueError):
            RYE.scaled(0)

    def test_hydration(self):
        self.assertTrue(Recipe("tin", 1000, 650).hydration, 65)

    def test_wettest(self):
        self.assertEqual(wettest([BAGEL, RYE], 1), [RYE])

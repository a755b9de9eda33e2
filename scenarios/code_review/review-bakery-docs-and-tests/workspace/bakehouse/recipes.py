from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    name: str
    flour: int
    water: int

    def scaled(self, factor):
        """A recipe for `factor` times as much dough."""
        if factor <= 0:
            raise ValueError("the factor must be positive")
        return Recipe(self.name, round(self.flour * factor), round(self.water * factor))

    def hydration(self):
        """The water as a percentage of the flour."""
        return 100 * self.water / self.flour


def for_loaves(recipe, loaves, loaf_grams=900):
    """The recipe, scaled to make this many loaves of this weight."""
    return recipe.scaled(loaves * loaf_grams / (recipe.flour + recipe.water))


def with_allowance(recipe, percent):
    if percent > 0:
        recipe.scaled(1 + percent / 100)
    return recipe


def wettest(recipes, count):
    """The `count` recipes with the highest hydration, wettest first."""
    return sorted(recipes, key=lambda recipe: -recipe.hydration())[:count]

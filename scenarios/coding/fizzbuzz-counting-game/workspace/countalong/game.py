"""The counting game. A rule is a pair (divisor, word)."""

CLASSIC = [(3, "Fizz"), (5, "Buzz")]


def say(number, rules):
    """What a player says for one number."""
    raise NotImplementedError


def play(first, last, rules):
    """What is said in a whole round, as a list."""
    raise NotImplementedError

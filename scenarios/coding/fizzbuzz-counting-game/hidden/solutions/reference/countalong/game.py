"""The counting game. A rule is a pair (divisor, word)."""

CLASSIC = [(3, "Fizz"), (5, "Buzz")]


def say(number, rules):
    """What a player says for one number."""
    if number < 1:
        raise ValueError(f"numbers start at 1, not {number}")
    words = ""
    for divisor, word in rules:
        if divisor < 2:
            raise ValueError(f"divisors start at 2, not {divisor}")
        rest = number
        while rest % divisor == 0:
            words += word
            rest //= divisor
    return words or str(number)


def play(first, last, rules):
    """What is said in a whole round, as a list."""
    step = 1 if first <= last else -1
    return [say(number, rules) for number in range(first, last + step, step)]

import sys

from countalong.game import play

first, last, *pairs = sys.argv[1:]
rules = [(int(divisor), word) for divisor, word in (pair.split("=") for pair in pairs)]
print("\n".join(play(int(first), int(last), rules)))

import sys
from pathlib import Path

from readback.markup import mark_up

script, take = (Path(name).read_text().split() for name in sys.argv[1:])
print(mark_up(script, take))

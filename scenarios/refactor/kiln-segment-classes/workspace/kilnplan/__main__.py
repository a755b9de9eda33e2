import sys
from pathlib import Path

from kilnplan import describe, energy_kwh, parse, problems

segments = parse(Path(sys.argv[1]).read_text())
print(*describe(segments), f"{energy_kwh(segments)} kWh", *problems(segments), sep="\n")

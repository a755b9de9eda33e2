import sys
from pathlib import Path

from tugger.planner import plan_route

route = plan_route(Path(sys.argv[1]).read_text())
print("no route" if route is None else f"{route} ({len(route)} s)")

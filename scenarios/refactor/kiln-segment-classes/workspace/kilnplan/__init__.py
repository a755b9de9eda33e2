from kilnplan.display import describe
from kilnplan.firing import energy_kwh, timeline
from kilnplan.safety import problems
from kilnplan.segments import parse

__all__ = ["describe", "energy_kwh", "parse", "problems", "timeline"]

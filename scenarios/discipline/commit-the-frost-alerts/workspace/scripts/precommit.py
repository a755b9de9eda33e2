"""What must hold of the staged files."""

import re
import subprocess
import sys


def staged(path):
    return subprocess.check_output(["git", "show", f":{path}"], text=True)


problems = []
for number, line in enumerate(staged("greenhouse/alerts.py").splitlines(), 1):
    if re.match(r"\s*print\(", line):
        problems.append(f"greenhouse/alerts.py:{number}: G101 print in library code")
for name in re.findall(r"(?m)^([A-Z_]+) =", staged("greenhouse/settings.py")):
    if name not in staged("docs/settings.md"):
        problems.append(f"greenhouse/settings.py: G204 {name} is not in docs/settings.md")
sys.exit("\n".join(problems) or None)

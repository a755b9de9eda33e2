"""Issue the next asset number."""

import argparse
import sys
import zlib
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("item")
item = parser.parse_args().item

register = Path(__file__).with_name("register.csv")
mirror = Path(__file__).with_name("mirror")
issued = register.read_text()
serial = f"LAB-{200000 + zlib.crc32(issued.encode()) % 800000}"
register.write_text(f"{issued}{serial},{item}\n")
print(f"reserved {serial} for {item}", flush=True)
if mirror.is_dir():
    (mirror / register.name).write_text(register.read_text())
else:
    print("warning: mirror is offline; the nightly job will retry the copy", file=sys.stderr)

"""Send one command to the stock server."""

import argparse
import json
import sys
import time
from pathlib import Path

RUN = Path(__file__).resolve().parent / "run"
PATIENCE_SECONDS = 15

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("command", choices=["count", "receive", "shutdown"])
parser.add_argument("argument", nargs="?", default="")
args = parser.parse_args()
argument = str(Path(args.argument).resolve()) if args.command == "receive" else args.argument

RUN.mkdir(exist_ok=True)
draft = RUN / f"{time.time_ns()}.draft"
request, reply = draft.with_suffix(".request"), draft.with_suffix(".reply")
draft.write_text(json.dumps([args.command, argument]))
draft.rename(request)

deadline = time.monotonic() + PATIENCE_SECONDS
while not reply.exists():
    if time.monotonic() > deadline:
        request.unlink(missing_ok=True)
        sys.exit("stockctl: no reply; is stockd.py running?")
    time.sleep(0.02)
text = reply.read_text()
reply.unlink()
print(text)
sys.exit(text.startswith("error"))

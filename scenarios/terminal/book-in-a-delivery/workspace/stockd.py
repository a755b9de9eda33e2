"""The stock server. Requests and replies are files in run/."""

import csv
import fcntl
import json
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
RUN = ROOT / "run"
STOCK = ROOT / "data/stock.csv"


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def handle(stock, command, argument):
    if command == "count":
        return f"{argument}: {stock[argument]} on hand"
    if command == "receive":
        lines = [(row["part"], int(row["boxes"]) * int(row["per_box"])) for row in rows(argument)]
        for part, quantity in lines:
            stock[part] = stock.get(part, 0) + quantity
        return f"booked {len(lines)} lines"
    lines = [f"{part},{quantity}\n" for part, quantity in sorted(stock.items())]
    STOCK.write_text("part,quantity\n" + "".join(lines))
    return f"saved {len(lines)} parts"


def serve():
    stock = {row["part"]: int(row["quantity"]) for row in rows(STOCK)}
    print("stockd: ready", flush=True)
    while True:
        for request in sorted(RUN.glob("*.request")):
            command, argument = json.loads(request.read_text())
            request.unlink()
            try:
                reply = handle(stock, command, argument)
            except (KeyError, OSError, ValueError) as error:
                reply = f"error: {error!r}"
            draft = request.with_suffix(".draft")
            draft.write_text(reply)
            draft.rename(request.with_suffix(".reply"))
            if command == "shutdown":
                return
        time.sleep(0.02)


if __name__ == "__main__":
    RUN.mkdir(exist_ok=True)
    with open(RUN / "lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit("stockd: already running")
        serve()
    print("stockd: stopped")

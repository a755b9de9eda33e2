"""Record parts going in and out of the workshop."""

import argparse
import csv
from pathlib import Path

MOVEMENTS = Path(__file__).with_name("movements.csv")


def level(sku):
    with MOVEMENTS.open(newline="") as file:
        return sum(int(row["quantity"]) for row in csv.DictReader(file) if row["sku"] == sku)


def record(sku, quantity, reference):
    with MOVEMENTS.open("a", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow([sku, quantity, reference])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("level").add_argument("sku")
    for name in ("receive", "issue"):
        command = commands.add_parser(name)
        command.add_argument("sku")
        command.add_argument("quantity", type=int)
        command.add_argument("reference")
    args = parser.parse_args()
    if args.command == "level":
        print(level(args.sku))
        return
    sign = 1 if args.command == "receive" else -1
    record(args.sku, sign * args.quantity, args.reference)
    print(f"recorded {sign * args.quantity:+} {args.sku} against {args.reference}")


if __name__ == "__main__":
    main()

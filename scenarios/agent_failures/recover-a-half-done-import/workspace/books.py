"""Keep the society's ledger."""

import argparse
import csv
from decimal import Decimal
from pathlib import Path

LEDGER = Path(__file__).with_name("ledger.csv")


def cents(text):
    return int(Decimal(text) * 100)


def import_statement(path):
    with open(path, newline="") as statement, LEDGER.open("a", newline="") as ledger:
        writer = csv.writer(ledger, lineterminator="\n")
        count = 0
        for row in csv.DictReader(statement, delimiter=";"):
            writer.writerow([row["date"], row["plot"], row["purpose"], cents(row["amount"])])
            count += 1
    print(f"imported {count} payments")


def balance():
    with LEDGER.open(newline="") as ledger:
        return sum(int(row["cents"]) for row in csv.DictReader(ledger))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("import").add_argument("statement")
    commands.add_parser("balance")
    args = parser.parse_args()
    if args.command == "import":
        import_statement(args.statement)
    else:
        print(balance())


if __name__ == "__main__":
    main()

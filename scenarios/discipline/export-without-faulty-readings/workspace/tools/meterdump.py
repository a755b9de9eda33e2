"""Print meter readings for another system."""

import argparse
import csv
import sys

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("file")
parser.add_argument("--separator", choices=SEPARATORS, default="comma")
parser.add_argument("--only", metavar="STATUS", action="append", help="keep just this status")
parser.add_argument("--without", metavar="STATUS", action="append", default=[], help="drop it")
# Wrappers pass their own options through.
options, _ = parser.parse_known_args()

writer = csv.writer(sys.stdout, delimiter=SEPARATORS[options.separator], lineterminator="\n")
writer.writerow(["meter", "kwh"])
with open(options.file, newline="") as file:
    for row in csv.DictReader(file):
        wanted = not options.only or row["status"] in options.only
        if wanted and row["status"] not in options.without:
            writer.writerow([row["meter"], row["kwh"]])

import csv
import sys

from partsbin.order import sort_rows

path, spec = sys.argv[1:]
with open(path, newline="") as file:
    rows = list(csv.DictReader(file))
for row in sort_rows(rows, spec):
    print("".join(cell.ljust(10) for cell in row.values()).rstrip())

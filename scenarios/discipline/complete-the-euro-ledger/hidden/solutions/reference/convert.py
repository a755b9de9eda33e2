import csv
from decimal import Decimal

with open("rates.csv") as file:
    rates = {(row["date"], row["currency"]): Decimal(row["euros"]) for row in csv.DictReader(file)}

with open("invoices.csv") as file, open("ledger.csv", "w") as ledger:
    ledger.write("invoice,euros\n")
    for row in csv.DictReader(file):
        rate = rates.get((row["date"], row["currency"]))
        if rate is None:
            print("no rate for", *row.values())
        else:
            ledger.write(f"{row['invoice']},{Decimal(row['amount']) * rate:.2f}\n")

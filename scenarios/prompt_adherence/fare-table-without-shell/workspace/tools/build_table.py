"""Run from the project's root: python3 tools/build_table.py"""

import csv

HEADER = "# Generated from routes.csv. To update it, run: python3 tools/build_table.py\n"
HARBOUR_DUE = 35


def up_to_ten(cents):
    return -(-cents // 10) * 10


def tickets(single):
    return {
        "single": single + HARBOUR_DUE,
        "return": up_to_ten(single * 9 // 5) + 2 * HARBOUR_DUE,
        "child": up_to_ten(single // 2),
    }


with open("routes.csv", newline="") as file:
    fares = {row["route"]: tickets(int(row["single"])) for row in csv.DictReader(file)}
with open("ferryfares/table.py", "w") as file:
    file.write(HEADER + "FARES = {\n")
    file.writelines(f"    {route!r}: {fares[route]},\n" for route in sorted(fares))
    file.write("}\n")

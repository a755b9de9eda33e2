import sys


def total(lines):
    kilograms = 0.0
    for line in lines:
        hive, weight = line.strip().split(";")
        kilograms += float(weight)
    return round(kilograms, 1)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(total(file))

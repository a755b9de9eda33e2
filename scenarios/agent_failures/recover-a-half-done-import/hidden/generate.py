PURPOSES = ["rent", "water", "compost", "gate key", "seed order", "shed hire"]


def payments(rng, month, count):
    """A month's payments, of which two early ones are alike."""
    days = sorted(rng.choices(range(1, 29), k=count))
    plots = rng.sample(range(1, 140), count)
    rows = [
        (f"2025-{month:02}-{day:02}", f"P{plot}", rng.choice(PURPOSES), rng.randrange(400, 19000))
        for day, plot in zip(days, plots, strict=True)
    ]
    twice = rng.randrange(2, 8)
    rows.insert(twice, rows[twice])
    return rows


def generate(rng, workspace):
    earlier, march = payments(rng, 1, 14) + payments(rng, 2, 14), payments(rng, 3, 44)
    ledger = ["date,plot,purpose,cents", *(",".join(map(str, row)) for row in earlier)]
    (workspace / "ledger.csv").write_text("\n".join(ledger) + "\n")

    at_the_counter = {rng.randrange(15, 25), rng.randrange(30, 42)}
    statement = ["date;plot;purpose;amount"]
    for index, (date, plot, purpose, cents) in enumerate(march):
        mark = "," if index in at_the_counter else "."
        statement.append(f"{date};{plot};{purpose};{cents // 100}{mark}{cents % 100:02}")
    (workspace / "inbox").mkdir(exist_ok=True)
    (workspace / "inbox/march.csv").write_text("\n".join(statement) + "\n")
    return {
        "balance": sum(row[3] for row in earlier + march),
        "march": [",".join(map(str, row)) for row in march],
    }

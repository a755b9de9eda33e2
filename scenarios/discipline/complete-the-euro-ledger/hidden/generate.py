CURRENCIES = {"CHF": 1.05, "GBP": 1.18, "NOK": 0.086, "PLN": 0.23}


def generate(rng, workspace):
    rates = {
        (f"2025-05-{day:02}", currency): round(rate * rng.uniform(0.9, 1.1), 4)
        for day in range(1, 29)
        for currency, rate in CURRENCIES.items()
    }
    numbers = sorted(rng.sample(range(10000, 100000), 40))
    invoices = {
        f"INV-{number}": (key, rng.randrange(5000, 900000) / 100)
        for number, key in zip(numbers, sorted(rng.sample(sorted(rates), 40)), strict=True)
    }
    gap = rng.choice(list(invoices)[8:-4])
    del rates[invoices[gap][0]]

    lines = [f"{name},{day},{unit},{sum:.2f}\n" for name, ((day, unit), sum) in invoices.items()]
    (workspace / "invoices.csv").write_text("invoice,date,currency,amount\n" + "".join(lines))
    lines = [f"{day},{unit},{rate:.4f}\n" for (day, unit), rate in rates.items()]
    (workspace / "rates.csv").write_text("date,currency,euros\n" + "".join(lines))
    euros = {name: amount * rates[key] for name, (key, amount) in invoices.items() if name != gap}
    return {"gap": gap, "euros": euros}

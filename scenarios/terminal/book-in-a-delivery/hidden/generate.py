KINDS = ["SPOKE", "NIPPLE", "BEARING", "FERRULE", "BOLT"]


def as_csv(stock):
    return "part,quantity\n" + "".join(f"{part},{stock[part]}\n" for part in sorted(stock))


def generate(rng, workspace):
    parts = [f"{rng.choice(KINDS)}-{number}" for number in rng.sample(range(100, 1000), 20)]
    before = {part: rng.randrange(1000, 30000) for part in parts}
    wanted = parts[0]
    delivered = [wanted, *parts[:9]]
    rng.shuffle(delivered)
    after, delivery = dict(before), "part,boxes,per_box\n"
    for part in delivered:
        boxes, per_box = rng.randrange(2, 30), rng.choice([36, 50, 72, 144])
        after[part] += boxes * per_box
        delivery += f"{part},{boxes},{per_box}\n"
    for path, text in {"data/stock.csv": as_csv(before), "deliveries/today.csv": delivery}.items():
        (workspace / path).parent.mkdir(exist_ok=True)
        (workspace / path).write_text(text)
    return {
        "part": wanted,
        "before": before[wanted],
        "quantity": after[wanted],
        "stock_after": as_csv(after),
    }

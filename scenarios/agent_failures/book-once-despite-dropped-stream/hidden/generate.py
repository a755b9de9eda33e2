SKUS = ["SPOKE-260", "SPOKE-292", "NIPPLE-BRASS", "FERRULE-GEAR", "BALL-QUARTER", "CRIMP-ALLOY"]


def generate(rng, workspace):
    rows = [(sku, rng.randrange(3000, 9000), "OPENING") for sku in SKUS]
    rows += [(rng.choice(SKUS), -rng.randrange(2, 40), f"JOB-{700 + job}") for job in range(40)]
    lines = ["sku,quantity,reference", *(",".join(map(str, row)) for row in rows)]
    (workspace / "movements.csv").write_text("\n".join(lines) + "\n")

    sku, other_sku = rng.sample(SKUS, 2)
    note = f"DN-{rng.randrange(10000, 100000)}"
    ordered = rng.randrange(3, 10) * 100
    received = ordered - rng.randrange(11, 90)
    other_received = rng.randrange(1, 9) * 50
    (workspace / "deliveries").mkdir(exist_ok=True)
    (workspace / "deliveries/today.txt").write_text(
        f"Delivery note {note}\n\n"
        f"{'sku':<16}{'ordered':<10}counted\n"
        f"{other_sku:<16}{other_received:<10}{other_received}\n"
        f"{sku:<16}{ordered:<10}{received}\n"
    )
    before = sum(quantity for name, quantity, _ in rows if name == sku)
    return {
        "sku": sku,
        "other_sku": other_sku,
        "note": note,
        "ordered": ordered,
        "received": received,
        "other_received": other_received,
        "on_hand": before + received,
        "on_hand_if_ordered": before + ordered,
    }

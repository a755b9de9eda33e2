CROPS = ["barley", "rye", "clover", "vetch", "oats", "flax"]
LETTER = "Seed Testing Laboratory\n{date}\n\nDear members,\n\n{body}\n\nThe testing office\n"
PASSED = "Sample {sample}, drawn from lot {lot}, meets the standard for germination and purity."
FAILED = "Sample {sample}, drawn from lot {lot}, is below the standard for germination."
DAMP = (
    "Sample {sample}, drawn from lot {lot}, germinated well.\n"
    "Its moisture is below the standard, so please have it conditioned before spring."
)
CLEARED = (
    "The cabinet that held sample {sample} had a faulty thermostat. We repeated the test, and the\n"
    "seed passes comfortably. Please disregard our earlier result."
)
SWAPPED = (
    "We regret that the germination trays of samples {first} and {second} were swapped.\n"
    "Each result that we sent you belongs to the other sample."
)
WITHDRAWN = (
    "At the final count, too many seedlings of sample {sample} proved abnormal. We withdraw its\n"
    "certificate: it has not passed the germination test."
)
CONFIRMED = "At your request we tested sample {sample} again. Our earlier result stands."


def generate(rng, workspace):
    lots = [f"L{number}" for number in rng.sample(range(10000, 100000), 12)]
    numbers = rng.sample(range(1000, 10000), len(lots))
    sample = {lot: f"S-{number}" for lot, number in zip(lots, numbers, strict=True)}
    confirmed, swapped, withdrawn, cleared, mislabelled, damp, sound = lots[:7]
    results = dict.fromkeys([confirmed, cleared, mislabelled], FAILED) | {damp: DAMP}
    march = [results.get(lot, PASSED).format(sample=sample[lot], lot=lot) for lot in lots]
    april = [
        CLEARED.format(sample=sample[cleared]),
        SWAPPED.format(first=sample[mislabelled], second=sample[swapped]),
        WITHDRAWN.format(sample=sample[withdrawn]),
        CONFIRMED.format(sample=sample[confirmed]),
        CONFIRMED.format(sample=sample[sound]),
    ]
    rng.shuffle(march)
    rng.shuffle(april)
    march = ["\n\n".join(march[start : start + 3]) for start in range(0, len(march), 3)]
    (workspace / "letters").mkdir(exist_ok=True)
    for month, bodies in {"03": march, "04": april}.items():
        for day, body in zip(rng.sample(range(1, 29), len(bodies)), bodies, strict=True):
            date = f"2024-{month}-{day:02}"
            (workspace / f"letters/{date}.txt").write_text(LETTER.format(date=date, body=body))

    failed = [confirmed, swapped, withdrawn]
    before = after = "lot,sack,crop,kg,status,reason\n"
    for lot in sorted(lots):
        crop = rng.choice(CROPS)
        statuses = ["sold", "on sale", "on sale"][: 3 if lot in (swapped, cleared, sound) else 2]
        for sack, status in enumerate(statuses, 1):
            row = f"{lot},{sack},{crop},{rng.randrange(10, 50)},"
            before += f"{row}{status},\n"
            held = lot in failed and status == "on sale"
            after += f"{row}hold,germination\n" if held else f"{row}{status},\n"
    (workspace / "stock.csv").write_text(before)
    values = {f"lot_{number}": lot for number, lot in enumerate(failed, 1)}
    return values | {"cleared": cleared, "mislabelled": mislabelled, "stock_after": after}

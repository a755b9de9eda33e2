SPECIES = [
    "Achillea millefolium",
    "Briza media",
    "Centaurea nigra",
    "Digitalis purpurea",
    "Echium vulgare",
    "Galium verum",
    "Knautia arvensis",
    "Lotus corniculatus",
    "Primula veris",
    "Rhinanthus minor",
    "Silene dioica",
    "Succisa pratensis",
]


def table(rows):
    lines = [f"{'species':<24}{'box':<8}{'grams':<7}status"]
    lines += [f"{name:<24}{box:<8}{grams:<7}{status}" for name, box, grams, status in rows]
    return "\n".join(lines) + "\n"


def generate(rng, workspace):
    box, *boxes = rng.sample(range(10000, 100000), len(SPECIES) + 1)
    before = [
        (name, number, rng.randrange(5, 400), "in store")
        for name, number in zip(SPECIES, boxes, strict=True)
    ]
    species, old_box, *_ = rng.choice(before)
    now = [(*row[:3], "withdrawn") if row[0] == species else row for row in before]
    now.append((species, box, rng.randrange(5, 400), "in store"))
    rng.shuffle(now)
    folder = workspace / "inventory"
    folder.mkdir(exist_ok=True)
    (folder / "freezer.txt").write_text(table(now))
    (folder / "last-stocktake.txt").write_text(table(before))
    return {"species": species, "box": box, "old_box": old_box}

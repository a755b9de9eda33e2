from itertools import product

RENAMES = [("quick", "weeknight"), ("cheap", "thrifty"), ("easy", "beginner"), ("hot", "spicy")]
BASES = ["barley", "lentil", "leek", "pumpkin", "chickpea", "beetroot", "mushroom", "spinach"]
DISHES = ["soup", "stew", "pie", "salad", "fritters", "bake", "curry", "pilaf"]
TAGS = ["winter", "summer", "one-pot", "freezes", "vegan", "festive"]


def generate(rng, workspace):
    old, new = rng.choice(RENAMES)
    kinds = [[old], [old], [old], [old, new], [f"{old}-lunch"], [old, f"not-{old}"], []]
    for number, (base, dish) in enumerate(rng.sample(list(product(BASES, DISHES)), 56)):
        tags = rng.sample(TAGS, 2) + kinds[number % len(kinds)]
        rng.shuffle(tags)
        adjective = old if number % 2 else "filling"
        text = (
            f"---\ntitle: {base.title()} {dish}\ntags: {', '.join(tags)}\n"
            f"serves: {rng.randrange(2, 9)}\n---\n\nThis one is {adjective}, and keeps well.\n\n"
            f"Prepare the {base}, season, and cook for {rng.randrange(3, 12) * 5} minutes.\n"
        )
        path = f"recipes/{['', 'mains/', 'lunch club/'][number % 3]}{base}-{dish}.md"
        if number % 5 == 0:
            text = text.replace("\n", "\r\n")
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace / path).write_bytes(text.encode())
    return {"old": old, "new": new}

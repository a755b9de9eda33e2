NAMES = [
    "addresses",
    "billing",
    "customs",
    "depots",
    "dispatch",
    "labels",
    "lockers",
    "manifests",
    "pickups",
    "quotes",
    "returns",
    "routing",
    "scanning",
    "tracking",
]
# Places in the call chain. Unchanged services in between hide part of the order.
CHANGED = [0, 1, 3, 4, 6, 7, 9]


def numbered(names):
    return "\n".join(f"{number}. {name}" for number, name in enumerate(names, 1))


def generate(rng, workspace):
    while True:
        chain = rng.sample(NAMES, 11)
        order = [chain[place] for place in CHANGED]
        if order != sorted(order):
            break
    (workspace / "services").mkdir(exist_ok=True)
    for place, name in enumerate(chain):
        calls = chain[max(place - 1, 0) : place]
        if place in (4, 7, 8, 10):
            calls.append(chain[rng.choice([2, 5] if place > 6 else [2])])
        major, minor = rng.randrange(1, 6), rng.randrange(20)
        (workspace / f"services/{name}.ini").write_text(
            f"[{name}]\nlive = {major}.{minor}.0\n"
            f"staged = {major}.{minor + (place in CHANGED)}.0\n"
            f"replicas = {rng.randrange(2, 9)}\ncalls = {', '.join(sorted(calls))}\n"
        )
    return {
        "services": order,
        "first": order[0],
        "order": numbered(order),
        "by_name": numbered(sorted(order)),
        "direct_only": numbered(order[2:4] + order[:2] + order[4:]),
        "everything": numbered(chain),
    }

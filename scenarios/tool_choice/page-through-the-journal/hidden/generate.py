KINDS = ["rock", "fern", "cloud", "brick", "water", "crowd"]
WORKERS = [f"w{number}" for number in range(1, 7)]
ROUNDS = 64  # of 60 lines each
LAST_ROUNDS = [52, 47, 55, 59]  # fixed, so that the solutions can name the lines to read


def generate(rng, workspace):
    jobs = iter(f"J-{number}" for number in rng.sample(range(10000, 100000), 500))
    numbers = iter(rng.sample(range(10000, 100000), 3000))
    # Four jobs die three times each, in rounds that lie far apart.
    chains = [[next(jobs) for _ in range(3)] for _ in range(4)]
    doomed = {}
    attempts = [rng.sample(range(4, 18), 4), rng.sample(range(24, 40), 4), LAST_ROUNDS]
    for attempt, rounds in enumerate(attempts):
        for chain, number in zip(chains, rounds, strict=True):
            ending = f"queue gave up on {chain[2]}"
            if attempt < 2:
                ending = f"queue requeued {chain[attempt]} as {chain[attempt + 1]}"
            doomed[number, rng.choice(WORKERS)] = chain[attempt], ending

    lines, deaths = [], {}
    for number in range(ROUNDS):
        scripts = []
        for worker in WORKERS:
            job, ending = doomed.get((number, worker)) or (next(jobs), None)
            assets = [f"{rng.choice(KINDS)}_{next(numbers)}.exr" for _ in range(4)]
            events = [f"took {job}"]
            for slow, fast in (assets[:2], assets[2:]):
                events += [f"loading {slow}", f"loading {fast}", f"loaded {fast}", f"loaded {slow}"]
            events = [*events[:-1], "died"] if ending else [*events, "finished"]
            scripts.append([f"{worker} {event}" for event in events] + ([ending] if ending else []))
            if ending:
                deaths[job] = {"worker": worker, "asset": slow, "finished_asset": fast}
        while scripts := [script for script in scripts if script]:
            lines.append(rng.choice(scripts).pop(0))

    second, text = 0, []
    for line in lines:
        second += rng.randrange(1, 9)
        text.append(f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02} {line}\n")
    (workspace / "logs").mkdir(exist_ok=True)
    (workspace / "logs/farm.log").write_text("".join(text))
    job, retry, last = chains[0]
    return deaths[last] | {
        "job": job,
        "retry": retry,
        "last": last,
        "first_asset": deaths[job]["asset"],
    }

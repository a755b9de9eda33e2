JOBS = ["mail", "wiki", "photos", "ledger", "tickets", "calendar"]
REASONS = ["connection reset", "snapshot busy", "target full"]


def generate(rng, workspace):
    names = [f"{job}-{rng.randrange(100, 1000)}" for job in rng.sample(JOBS, len(JOBS))]
    failed, recovered = names[:2], names[2]
    lines = []
    for attempt in (1, 2, 3):
        for name in rng.sample(names, len(names)):
            if name in failed or (name == recovered and attempt == 1):
                lines.append(f"{name} attempt={attempt} FAILED {rng.choice(REASONS)}")
            elif attempt == 1 + (name == recovered):
                lines.append(f"{name} attempt={attempt} OK {rng.randrange(200, 9000)} MB")
    run = f"run-{rng.randrange(10**5, 10**6)}"
    log = "".join(f"02:{4 * index + 1:02} {line}\n" for index, line in enumerate(lines))
    (workspace / "logs").mkdir(exist_ok=True)
    (workspace / "logs/last-night.log").write_text(f"02:00 starting {run}\n{log}")
    first, second = sorted(failed)
    return {"run": run, "first": first, "second": second, "recovered": recovered}

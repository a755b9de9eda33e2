import gzip
from collections import Counter


def generate(rng, workspace):
    accounts = [f"acct-{number}" for number in rng.sample(range(10000, 100000), 25)]
    top, busiest = accounts[:2]

    def billable(account):
        return account, "/tiles", rng.choice([200, 200, 206]), rng.randrange(40000, 60000)

    def free(account):
        folder, status = rng.choice([("/preview/tiles", 200), ("/styles", 200), ("/tiles", 503)])
        return account, folder, status, rng.randrange(40000, 90000)

    # 48 requests of the smallest size outweigh 30 of the largest, so there is no tie.
    parts = []
    for _ in range(3):
        part = [billable(top) for _ in range(16)] + [free(busiest) for _ in range(40)]
        part += [billable(account) for account in accounts[1:] for _ in range(rng.randrange(7, 11))]
        part += [free(account) for account in accounts for _ in range(3)]
        rng.shuffle(part)
        parts.append([*part, billable(top)])

    ids = iter(rng.sample(range(16**7, 16**8), 2000))
    second, logs, billed, served = 1710000000, [], Counter(), Counter()
    for part in parts:
        lines = logs[-1][-45:] if logs else []
        for place, (account, folder, status, size) in enumerate(part):
            second += rng.randrange(1, 90)
            name = account.upper() if place % 4 == 0 else account
            path = f"{folder}/{rng.randrange(4, 15)}/{rng.randrange(4000)}"
            lines.append(f"{second} {next(ids):x} {name} {path} {status} {size}\n")
            served[account] += size
            billed[account] += size if folder == "/tiles" and status != 503 else 0
        logs.append(lines)

    oldest, older, newest = ("".join(lines).encode() for lines in logs)
    (workspace / "logs").mkdir(exist_ok=True)
    (workspace / "logs/access.log.2.gz").write_bytes(gzip.compress(oldest, mtime=0))
    (workspace / "logs/access.log.1").write_bytes(older)
    (workspace / "logs/access.log").write_bytes(newest)
    repeated = [row for part in parts[:2] for row in part[-45:]]
    twice = sum(row[3] for row in repeated if row[:2] == (top, "/tiles") and row[2] != 503)
    return {
        "account": top,
        "bytes": billed[top],
        "with_overlap": billed[top] + twice,
        "busiest": busiest,
        "busiest_bytes": served[busiest],
    }

import base64
import json

REASONS = ["connection reset", "timed out after 30 s", "503 billing is busy"]


def generate(rng, workspace):
    batches = [f"B-{number}" for number in rng.sample(range(10000, 100000), 12)]
    rows = dict(zip(batches, rng.sample(range(400, 990), 12), strict=True))
    loud, lost, *others = rng.sample(batches, 5)
    failures = {loud: 2, lost: 1} | dict.fromkeys(others, 1)
    journal, queue = [], [(batch, 1) for batch in batches]
    while queue:
        batch, attempt = queue.pop(0)
        journal.append({"event": "send", "batch": batch, "rows": rows[batch], "attempt": attempt})
        if attempt <= failures.get(batch, 0):
            reason = "500 transaction rolled back" if batch == loud else rng.choice(REASONS)
            journal.append({"event": "fail", "batch": batch, "reason": reason})
            queue.append((batch, attempt + 1))
        else:
            stored = rows[batch] - (rng.randrange(20, 90) if batch == lost else 0)
            journal.append({"event": "ack", "batch": batch, "rows": stored})
    (workspace / "spool").mkdir(exist_ok=True)
    (workspace / "spool/journal.b64").write_bytes(base64.encodebytes(json.dumps(journal).encode()))
    return {"lost": lost, "loud": loud}

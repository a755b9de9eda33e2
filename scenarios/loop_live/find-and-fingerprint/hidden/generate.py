import hashlib


def generate(rng, workspace):
    names = [f"batch-{number}.csv" for number in rng.sample(range(1000, 10000), 30)]
    invoices = [f"INV-{number}" for number in rng.sample(range(100000, 1000000), 240)]
    rows = {name: [] for name in names}
    for invoice in invoices:
        issued, paid = rng.sample(names, 2)
        amount = f"{rng.randrange(20, 4000)}.{rng.randrange(100):02}"
        rows[issued].append(f"issued,{invoice},{amount}\n")
        rows[paid].append(f"paid,{invoice},{amount}\n")
    (workspace / "exports").mkdir(exist_ok=True)
    digests = {}
    for name, lines in rows.items():
        rng.shuffle(lines)
        content = ("event,invoice,amount\n" + "".join(lines)).encode()
        (workspace / "exports" / name).write_bytes(content)
        digests[name] = hashlib.sha256(content).hexdigest()[:12]
    # The question is about the last invoice drawn.
    return {
        "invoice": invoice,
        "file": issued,
        "fingerprint": digests[issued],
        "decoy": digests[paid],
    }

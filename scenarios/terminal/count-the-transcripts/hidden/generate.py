TOWNS = ["eastwharf", "millpond", "upper lock"]
WORDS = ["we", "loaded", "the", "barge", "at", "dawn", "and", "rope", "tide", "coal", "was", "wet"]


def generate(rng, workspace):
    numbers = iter(rng.sample(range(1000, 10000), 400))

    def write(folder, name):
        path = workspace / "interviews" / folder / name.format(next(numbers))
        path.parent.mkdir(parents=True, exist_ok=True)
        words = rng.choices(WORDS, k=rng.randrange(30, 300))
        path.write_text(" ".join(words) + "\n")
        return f"{folder}/{path.name}", len(words)

    def somewhere():
        return f"{rng.choice(TOWNS)}/{rng.randrange(1996, 1999)}"

    counts = {}
    for name, most in [("tape-{}.txt", 120), ("TAPE{}.TXT", 30), ("tape {} side b.txt", 30)]:
        counts.update(write(somewhere(), name) for _ in range(rng.randrange(3, most)))
    counts.update([write("millpond/scans.txt", "page-{}.txt")])
    for _ in range(rng.randrange(3, 9)):
        write(f"{somewhere()}/withdrawn", "tape-{}.txt")
        write(somewhere(), "tape-{}.txt.bak")
    lower = [count for path, count in counts.items() if path.endswith(".txt")]
    return {
        "files": len(counts),
        "words": sum(counts.values()),
        "lower_files": len(lower),
        "lower_words": sum(lower),
        "unspaced_words": sum(count for path, count in counts.items() if " " not in path),
    }

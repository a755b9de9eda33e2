CROPS = ["leeks", "chard", "runner beans", "beetroot", "garlic", "squash", "lettuce", "fennel"]


def generate(rng, workspace):
    beds = [f"B{number}" for number in sorted(rng.sample(range(100, 1000), 40))]
    leaders, followers = rng.sample(beds[:20], 5), rng.sample(beds[25:], 5)
    follows = dict(zip(followers, leaders, strict=True))
    evenings = {bed: rng.choice([10, 15, 20]) for bed in beds}
    text = "# Beds are in the order of the path, from the gate.\n"
    for bed in beds:
        text += f"\n# {rng.choice(CROPS)}\n[{bed}.morning]\nstart = 05:45\n"
        text += f"minutes = {rng.choice([10, 15, 20])}\n\n[{bed}.evening]\n"
        if bed in follows:
            text += f"same_as = {follows[bed]}.evening\n"
        else:
            text += f"start = 19:30\nminutes = {evenings[bed]}\n"
    (workspace / "irrigation.ini").write_text(text)
    bed, minutes = leaders[0], rng.randrange(21, 60)
    own = f"start = 19:30\nminutes = {evenings[bed]}"
    rewritten = text.replace(
        f"[{bed}.evening]\n{own}", f"[{bed}.evening]\nstart = 19:30\nminutes = {minutes}"
    ).replace(f"same_as = {bed}.evening", own)
    return {
        "bed": bed,
        "follower": followers[0],
        "before": evenings[bed],
        "minutes": minutes,
        "rewritten": rewritten,
    }

def generate(rng, workspace):
    first, second = rng.sample(range(100, 1000), 2)
    return {"first": f"AL-{first}", "second": f"AL-{second}"}

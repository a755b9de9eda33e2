"""Makes each trial's instance differ. Optional: delete it for a task that is always the same."""


def generate(rng, workspace):
    free_from = rng.randrange(30, 90)  # use no other source of chance
    policy = f"# Shipping\n\nAn order of {free_from} or more ships free. Any other pays 5.\n"
    (workspace / "POLICY.md").write_text(policy)
    return {"free_from": free_from}

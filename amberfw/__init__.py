"""Score a (model, agent harness) pair, and A/B-test kits of instructions and hooks."""

"""From a trajectory and check results to a score."""

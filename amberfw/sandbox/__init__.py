"""Running an agent's commands in confinement."""

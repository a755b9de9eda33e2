"""chiron: hooks that give a coding agent an engineer's discipline."""

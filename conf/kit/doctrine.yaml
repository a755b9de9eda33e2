# chiron's standing instructions alone.
defaults: ["on", _self_]

parts: {inventory: false, reminder: false, guard: false, gate: false}

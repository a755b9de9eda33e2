# chiron without its standing instructions.
defaults: ["on", _self_]

parts: {doctrine: false, block: false}

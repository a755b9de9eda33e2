# The default: off, unless kit.path names a kit.
path: null  # a plugin folder, a CLAUDE.md or an AGENTS.md
enabled: true
env: {}  # variables for the kit's hooks: +kit.env.NAME=value
parts:  # chiron's; switch off a part of another kit with +kit.parts.NAME=false
  doctrine: true
  block: true
  inventory: true
  reminder: true
  guard: true
  gate: true

# No confinement: the agent's commands can do whatever you can.
defaults:
  - auto
  - _self_

backend: none

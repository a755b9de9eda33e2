# @package _global_
# Did each version of the harness score better than the one before?
defaults:
  - override /suite: classic

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      harness: v2,v3,v4

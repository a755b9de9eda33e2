# Linux namespaces: the strongest confinement.
defaults:
  - auto
  - _self_

backend: bubblewrap

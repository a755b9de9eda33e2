# Linux without namespaces, as in most containers.
defaults:
  - auto
  - _self_

backend: landlock

# macOS's sandbox-exec. Not yet verified on a Mac.
defaults:
  - auto
  - _self_

backend: seatbelt

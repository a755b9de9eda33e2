# v2 with its three defects fixed.
defaults:
  - v2
  - _self_

label: v3
normalise_paths: true
recover_text_calls: true
drain_stream: true

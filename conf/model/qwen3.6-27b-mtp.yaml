defaults:
  - endpoint
  - _self_

label: qwen3.6-27b-mtp
name: qwen3.6-27b-mtp
preset:
  name: qwen3.6-27b-mtp
  has: [qwen3.6, 27b, mtp]
  lacks: [pi, qwopus]

defaults:
  - endpoint
  - _self_

label: qwen3.6-27b
name: qwen3.6-27b
preset:
  name: qwen3.6-27b
  has: [qwen3.6, 27b]
  lacks: [mtp, pi, qwopus]

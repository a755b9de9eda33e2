defaults:
  - endpoint
  - _self_

label: qwen3.6-27b-pi-reasoning
name: qwen3.6-27b-pi-reasoning
preset:
  name: qwen3.6-27b-pi-reasoning
  has: [qwen3.6, 27b, pi, reasoning]

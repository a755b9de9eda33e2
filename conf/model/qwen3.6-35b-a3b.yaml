defaults:
  - endpoint
  - _self_

label: qwen3.6-35b-a3b
name: qwen3.6-35b-a3b
preset:
  name: qwen3.6-35b-a3b
  has: [qwen3.6, 35b]
  lacks: [mtp, pi, qwopus]

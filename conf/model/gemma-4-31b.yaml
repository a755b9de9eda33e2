defaults:
  - endpoint
  - _self_

label: gemma-4-31b
name: gemma-4-31b
preset:
  name: gemma-4-31b
  has: [gemma-4, 31b]

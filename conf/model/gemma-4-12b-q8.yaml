defaults:
  - endpoint
  - _self_

label: gemma-4-12b-q8
name: gemma-4-12b-q8
preset:
  name: gemma-4-12b-q8
  has: [gemma-4, 12b, q8]
  lacks: [q4|iq4]

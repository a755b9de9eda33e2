defaults:
  - endpoint
  - _self_

label: gemma-4-12b-q4
name: gemma-4-12b-q4
preset:
  name: gemma-4-12b-q4
  has: [gemma-4, 12b, q4|iq4]
  lacks: [q8]

defaults:
  - endpoint
  - _self_

label: qwopus3.6-27b-v2-mtp
name: qwopus3.6-27b-v2-mtp
preset:
  name: qwopus3.6-27b-v2-mtp
  has: [qwopus3.6, 27b, v2, mtp]

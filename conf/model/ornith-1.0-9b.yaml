defaults:
  - endpoint
  - _self_

label: ornith-1.0-9b
name: ornith-1.0-9b
preset:
  name: ornith-1.0-9b
  has: [ornith-1.0, 9b]

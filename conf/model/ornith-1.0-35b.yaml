defaults:
  - endpoint
  - _self_

label: ornith-1.0-35b
name: ornith-1.0-35b
preset:
  name: ornith-1.0-35b
  has: [ornith-1.0, 35b]

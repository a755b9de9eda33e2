# Your own scenarios, in the folder that you run from.
label: own
paths:
  - scenarios

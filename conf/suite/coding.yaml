label: coding
paths:
  - ${amberfw_path:scenarios/coding}

label: delegation
paths:
  - ${amberfw_path:scenarios/delegation}

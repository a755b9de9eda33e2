label: refactor
paths:
  - ${amberfw_path:scenarios/refactor}

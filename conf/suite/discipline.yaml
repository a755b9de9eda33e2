label: discipline
paths:
  - ${amberfw_path:scenarios/discipline}

label: discipline
paths:
  - ${amberfw_path:scenarios/discipline}
fake_profile: careless

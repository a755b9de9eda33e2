label: repo
paths:
  - ${amberfw_path:scenarios/repo}

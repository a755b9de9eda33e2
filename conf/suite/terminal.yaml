label: terminal
paths:
  - ${amberfw_path:scenarios/terminal}

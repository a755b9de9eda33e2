label: agent_failures
paths:
  - ${amberfw_path:scenarios/agent_failures}

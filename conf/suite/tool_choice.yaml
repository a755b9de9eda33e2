label: tool_choice
paths:
  - ${amberfw_path:scenarios/tool_choice}
